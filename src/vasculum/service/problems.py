"""Every failure leaves a service as an RFC 9457 problem document."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from vasculum.errors import BadInput, Unavailable, VasculumError, faults, is_disk_full

PROBLEM_JSON = "application/problem+json"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    500: {"Connection": "close"},  # uvicorn drops the connection after a crash, which would fail the next request too
    503: {"Retry-After": "1"},
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem_response(error: Exception) -> JSONResponse:
    problem = _as_problem(error)
    headers = getattr(error, "headers", None) or _HEADERS.get(problem.status)
    problem.detail = problem.detail.encode(errors="replace").decode()  # it may quote half of a surrogate pair
    return JSONResponse(problem.model_dump(), problem.status, headers, PROBLEM_JSON)


def answer_with_problems(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return problem_response(error)

    for kind in (VasculumError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, handle)


def _as_problem(error: Exception) -> Problem:
    match error:
        case VasculumError():
            return Problem(title=error.title, status=error.status, detail=str(error))
        case HTTPException(__cause__=VasculumError() | OSError() as cause):  # FastAPI wraps a failure to read a body
            return _as_problem(cause)
        case HTTPException():
            return Problem(title=HTTPStatus(error.status_code).phrase, status=error.status_code, detail=error.detail)
        case RequestValidationError():
            return _as_problem(BadInput(faults(error)))
        case OSError() if is_disk_full(error):
            return _as_problem(Unavailable("The disk is full. Nothing of this request was stored."))
        case ClientDisconnect():
            return _as_problem(BadInput("The connection closed before the whole request arrived."))
    return _as_problem(VasculumError("The service failed; its log has the cause."))

"""Asks a vision-language model behind an OpenAI-compatible URL for each label's fields."""

import base64
import io
import json
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from PIL import Image

from vasculum.images import Pixels, SourceImage
from vasculum.reading import Box, Label, Reading
from vasculum_reader.engines.fields import READ_WITHOUT, WRITTEN_TERMS, Fields, Transcript, value
from vasculum_reader.engines.pictures import crop_labels, is_one_label, written_labels
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.engines.support import is_legible, words
from vasculum_reader.page import Page

_CERTAINTY = 0.8  # servers give no usable probabilities; this keeps the model's word alone short of sure
_LONGEST_SIDE = 1280
_LONGEST_VALUE = 500
_LONGEST_REPLY = 2**20
_NOTHING = ("", "null", "none", "n a", "unknown", "illegible", "not given", "not specified", "not provided")
_WHOLE_IMAGE = Label(kind="other", text="")

PROMPT = (
    "This is a herbarium label. Copy its fields into JSON exactly as written, in the label's own script. "
    "Do not translate, correct, expand or guess. Give null for a field that is absent or illegible. "
    "verbatimIdentification is the scientific name with its authors; identifiedBy and dateIdentified say who "
    "determined it and when; recordedBy and recordNumber are the collectors and their number; "
    "verbatimEventDate is the date of collection; catalogNumber is the herbarium's own number. "
    f"The keys are {', '.join(WRITTEN_TERMS)}."
)
SCHEMA = {
    "type": "object",
    "properties": {term: {"type": ["string", "null"]} for term in WRITTEN_TERMS},
    "required": list(WRITTEN_TERMS),
    "additionalProperties": False,
}


class _NoAnswer(Exception):
    """Its message completes "The vision-language model ..."."""


class VisionLanguageEngine:
    name = "the vision-language model"

    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._always = settings.vlm_when == "always" or settings.engine == "vision-language"
        url = httpx.URL(str(settings.vlm_url))
        base = url.path.removesuffix("/").removesuffix("/chat/completions") or "/v1"
        key = {"Authorization": f"Bearer {settings.vlm_key.get_secret_value()}"} if settings.vlm_key else {}
        self._url, self._client = url.copy_with(path=f"{base}/chat/completions"), httpx.Client(headers=key)

    def ready(self) -> bool:
        """The reader serves without it."""
        return True

    def transcribe(self, image: SourceImage, page: Page, reading: Reading) -> Transcript:
        labels = [_WHOLE_IMAGE] if is_one_label(reading.labels) else written_labels(reading.labels) or [_WHOLE_IMAGE]
        transcript = Transcript()
        # All or none: without its determination slip, a sheet would seem to bear its oldest name.
        if not self._always and all(is_legible(page, reading, label.box) for label in labels):
            return transcript
        crops, deadline = crop_labels(image, labels, _LONGEST_SIDE), time.monotonic() + self._settings.vlm_timeout
        try:
            with ThreadPoolExecutor(len(crops)) as pool:
                replies = list(pool.map(lambda crop: self._ask(crop, deadline), crops))
            transcript.labels = [_fields(reply, label.box) for reply, label in zip(replies, labels, strict=True)]
        except _NoAnswer as failure:
            transcript.warnings.append(f"The vision-language model {failure}, {READ_WITHOUT}")
        return transcript

    def _ask(self, crop: Pixels, deadline: float) -> bytes:
        body = bytearray()
        try:
            with self._client.stream(
                "POST", self._url, json=self._request(crop), timeout=max(deadline - time.monotonic(), 0.001)
            ) as response:
                if not response.is_success:
                    raise _NoAnswer(f"answered with status {response.status_code}")
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("still sending")
                    if len(body) > _LONGEST_REPLY:
                        raise _NoAnswer("sent too long an answer")
        except httpx.TimeoutException as error:
            raise _NoAnswer(f"did not answer within {self._settings.vlm_timeout:g} seconds") from error
        except httpx.HTTPError as error:
            raise _NoAnswer("could not be reached") from error
        return bytes(body)

    def _request(self, crop: Pixels) -> dict[str, Any]:
        picture, jpeg = Image.fromarray(crop), io.BytesIO()
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        picture.save(jpeg, "JPEG", quality=90)
        address = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
        content = [{"type": "image_url", "image_url": {"url": address}}, {"type": "text", "text": PROMPT}]
        return {
            **({"model": self._settings.vlm_model} if self._settings.vlm_model else {}),
            "messages": [{"role": "user", "content": content}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "label", "strict": True, "schema": SCHEMA},
            },
            "temperature": 0,
            "max_tokens": self._settings.vlm_max_tokens,
        }


def _fields(reply: bytes, box: Box | None) -> Fields:
    try:
        choice = json.loads(reply)["choices"][0]
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise _NoAnswer("refused")
        if choice.get("finish_reason") == "length":
            raise _NoAnswer("ran out of tokens")
        text = choice["message"]["content"]
        answer = json.loads(text[text.index("{") : text.rindex("}") + 1], parse_int=str, parse_float=str)
        given = {term: answer[term] for term in WRITTEN_TERMS if term in answer}
        texts = {term: " ".join(text.encode().decode().split()) for term, text in given.items() if text is not None}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise _NoAnswer("did not answer with the JSON asked for") from error
    if answer and not given:
        raise _NoAnswer("did not answer with the JSON asked for")
    return {
        term: value(text, _CERTAINTY, box)
        for term, text in texts.items()
        if len(text) <= _LONGEST_VALUE and " ".join(words(text)) not in (*_NOTHING, term.casefold())
    }

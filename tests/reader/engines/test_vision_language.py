"""The reader with a vision-language server that answers as each test tells it to."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from tests.stack import sheet
from vasculum.images import open_image
from vasculum.reading import SURE, Reading, ReadingOptions
from vasculum_reader.engines.opinions import SecondOpinions
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.evaluation import predictions
from vasculum_reader.evaluation.truth import Transcribed
from vasculum_reader.page import Page
from vasculum_reader.reader import Reader


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        if self.server.reply is None:
            self.server.closing.wait()
            return
        status, content = self.server.reply
        self.send_response(status)
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


def completion(content, finish_reason="stop", **message):
    return 200, json.dumps({"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]})


@pytest.fixture(scope="module")
def seen():
    reader, image = Reader(EngineSettings()), open_image(sheet(), 10**8)
    page = reader.scanner.scan(image)
    return reader.interpreter, image, page, reader.interpreter.interpret(page, ReadingOptions())


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.closing = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def read(server, seen):
    def read(reply, legible=True, **settings):
        interpreter, image, page, default = seen
        server.reply, url = reply, f"http://127.0.0.1:{server.server_port}"
        opinions = SecondOpinions(EngineSettings(**{"vlm_url": url, "vlm_when": "always", **settings}), interpreter)
        return opinions.revise(image, *((page, default) if legible else (Page([]), Reading())), ReadingOptions())

    return read


def test_it_is_sent_the_label_and_a_schema(read, server, seen):
    reading = read(completion('```json\n{"recordNumber": 1000, "habitat": "N/A"}\n```'), vlm_key="k", vlm_model="m")
    ((path, key, body),) = server.requests
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer k", "m")
    assert "recordedBy" in body["response_format"]["json_schema"]["schema"]["properties"]
    crop = Image.open(io.BytesIO(base64.b64decode(body["messages"][0]["content"][0]["image_url"]["url"].split(",")[1])))
    assert crop.height < crop.width < 500
    assert reading.record == seen[3].record
    assert reading.confidence["recordNumber"] >= seen[3].confidence["recordNumber"]


def test_by_default_only_what_the_default_engine_cannot_read_is_sent(read, server):
    reply = completion(json.dumps({"locality": "Окрестности Пскова", "verbatimEventDate": "12 июня 1911"}))
    read(reply, vlm_when="doubtful")
    assert not server.requests
    reading = read(reply, legible=False, vlm_when="doubtful")
    assert (reading.record["locality"], reading.record["eventDate"]) == ("Окрестности Пскова", "1911-06-12")
    assert max(reading.confidence.values()) < SURE


def test_an_invention_on_a_legible_label_is_dropped(read, seen):
    assert read(completion('{"habitat": "Wet meadow", "recordedBy": "C. Darwin"}')).record == seen[3].record


def test_a_disagreement_goes_to_review(read):
    reading = read(completion('{"verbatimEventDate": "1 July 1956"}'))
    assert reading.record["eventDate"] == "1950-07-01"
    assert reading.confidence["eventDate"] < SURE
    assert any("1956-07-01" in warning for warning in reading.warnings)


@pytest.mark.parametrize(
    "reply, cause",
    [
        (None, "did not answer within"),
        ((500, "down"), "status 500"),
        ((200, "<html>"), "JSON"),
        ((200, " " * 2**21), "too long"),
        (completion(None, refusal="No."), "refused"),
        (completion("I cannot help with that."), "JSON"),
        (completion('{"locality": "Ne', "length"), "ran out of tokens"),
        (completion('{"locality": ["a"]}'), "JSON"),
        (completion('{"locality": "\\ud800"}'), "JSON"),
        (completion('{"answer": "a label"}'), "JSON"),
    ],
    ids=range(10),
)
def test_a_failure_leaves_the_default_reading_with_a_warning(read, seen, reply, cause):
    reading = read(reply, vlm_timeout=60 if reply else 0.2)
    assert (reading.record, reading.confidence) == (seen[3].record, seen[3].confidence)
    assert cause in reading.warnings[-1]


def test_a_model_that_does_not_answer_is_not_given_the_default_engines_score(server):
    server.reply = (500, "down")
    settings = EngineSettings(engine="vision-language", vlm_url=f"http://127.0.0.1:{server.server_port}")
    ((_, outcome),) = predictions.fresh([Transcribed("a.jpg", {}, image=sheet)], settings)
    assert str(outcome) == "The vision-language model answered with status 500."

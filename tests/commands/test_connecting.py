"""Finding the gateway, and what is said when that goes wrong."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vasculum import Client
from vasculum.errors import BadInput, VasculumError
from vasculum.local import LocalGateway, announced


@pytest.fixture
def stranger():
    """Some other web server. It answers with `status`, and keeps each request's Authorization in `seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.headers["Authorization"])
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_no_server_is_said_without_waiting(run, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("it tried again"))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("VASCULUM_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        assert "Start one with `vasculum serve`" in run("export", "-c", "main", fails=True).error


@pytest.mark.parametrize(("status", "said"), [(200, "not that of a Vasculum"), (301, "redirects"), (404, "another")])
def test_another_server_is_named_as_such(stranger, status, said):
    stranger.status = status
    with pytest.raises(VasculumError, match=said):
        Client(stranger.url, "key").collections()


def test_the_local_key_goes_to_its_own_gateway_alone(stack, stranger, monkeypatch):
    monkeypatch.setenv("VASCULUM_DATA_DIR", str(stack.data_dir))
    monkeypatch.setenv("http_proxy", stranger.url)
    monkeypatch.delenv("no_proxy", raising=False)
    client = Client()
    assert client.key().role == "admin"
    assert stranger.seen == []
    client.request("GET", stranger.url)
    Client(stranger.url).request("GET", "/")
    assert stranger.seen == [None, None]


def test_a_key_that_is_given_is_never_swapped_for_the_local_one(stranger, tmp_path, monkeypatch):
    monkeypatch.setenv("VASCULUM_DATA_DIR", str(tmp_path))
    with announced(tmp_path, LocalGateway(stranger.url, "local")):
        Client(stranger.url, "given").request("GET", "/")
        assert Client(key="given").url != stranger.url
    assert stranger.seen == ["Bearer given"]


def test_a_pasted_link_and_key_will_do(stack):
    assert Client(f" {stack.url}/#key={stack.key}", f"{stack.key}\r\n").key().role == "admin"


@pytest.mark.parametrize(
    "url", ["localhost:8000", "herbarium.example.org", "http://", "http://a:80a0", "http://a:99999"]
)
def test_a_bad_address_is_refused(url):
    with pytest.raises(BadInput, match="not a gateway's address"):
        Client(url)


@pytest.mark.parametrize(("key", "said"), [("", "VASCULUM_KEY"), ("vsc_...", "unknown"), ("vsc_…", "Copy it again")])
def test_a_missing_or_wrong_key(run, signed_in, monkeypatch, key, said):
    monkeypatch.setenv("VASCULUM_KEY", key)
    assert said in run("collections", "list", fails=True).error


def test_a_misspelt_collection_is_shown_the_right_ones(run, signed_in, collection):
    assert collection in run("mislabels", "mian", fails=True).error


def test_the_symbiota_routes_errors_keep_their_cause(stack):
    with pytest.raises(BadInput, match="VASCULUM_SYMBIOTA_URL"):
        stack.client.request("POST", "/compat/vouchervision/process-url", json={"image_url": "/sheet.jpg"})


def test_https_on_this_machine_takes_the_certificates_of_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(FileNotFoundError):
        Client("https://localhost", "key")

"""Every name here resolves to the test's own server, so a failing guard could reach nothing else."""

import gzip
import threading
import time
from email.utils import formatdate

import pytest

from vasculum.errors import BadInput, Forbidden, NotFound, TooLarge
from vasculum_gateway.fetching import ATTEMPTS, Fetcher, checked_url, is_allowed, is_public, retry_after
from vasculum_gateway.locations import Locations, SourceSettings


@pytest.fixture
def get(web, tmp_path):
    def fetch(path, host="listed.test", fetcher=None, **limits):
        (fetcher or fetcher_with(**limits)).download(f"http://{host}:{web.port}{path}", tmp_path / "file")
        return (tmp_path / "file").read_bytes()

    return fetch


def fetcher_with(max_bytes=1000, max_seconds=60, resolve=lambda _: ["127.0.0.1"]):
    return Fetcher(["listed.test"], max_bytes, max_seconds, first_pause=0.001, resolve=resolve)


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::""".split(),  # noqa: SIM905
)
def test_these_addresses_are_not_public(address):
    assert not is_public(address)


def test_the_operator_lists_hosts_ports_or_networks():
    assert is_public("93.184.216.34") and is_public("2606:2800:220:1::1") and is_public("::ffff:93.184.216.34")
    for entry in ("Images.test", "images.test:81", "10.1.2.3", "10.1.0.0/16"):
        assert is_allowed("images.test", 81, "10.1.2.3", [entry])
    assert not is_allowed("images.test", 81, "10.1.2.3", ["test", "images.test:80", "10.2.0.0/16"])


@pytest.mark.parametrize(
    "url", ["file:///a", "ftp://a.test/", "http://", "a.jpg", "http://me:pw@a.test/", "http://a:x/"]
)
def test_only_plain_web_addresses_pass(url):
    with pytest.raises(BadInput):
        checked_url(url)


def test_a_listed_host_is_fetched_under_its_own_name(web, get):
    web.pages = {"/a": (302, {"Location": "b"}, b""), "/b": b"image"}
    assert get("/a") == b"image"
    assert web.requests["/b"][0][0]["Host"] == f"listed.test:{web.port}"


def test_a_private_address_is_refused_also_after_a_redirect(web, get):
    web.pages = {"/a": (302, {"Location": f"http://other.test:{web.port}/secret"}, b""), "/secret": b"secret"}
    for host, path in (("other.test", "/secret"), ("127.0.0.1", "/secret"), ("listed.test", "/a")):
        with pytest.raises(Forbidden, match="VASCULUM_FETCH_ALLOWED_HOSTS"):
            get(path, host)
    assert "/secret" not in web.requests


def test_a_changed_answer_is_checked_again(web, get):
    """Both answers are the test's server, and the list holds only the first way to write it."""
    answers = iter([["127.0.0.1"], ["::ffff:127.0.0.1"]])
    fetcher = Fetcher(["127.0.0.1"], 1000, 60, first_pause=0.001, resolve=lambda _: next(answers))
    web.pages["/a"] = [(503, {}, b""), b"image"]
    with pytest.raises(Forbidden):
        get("/a", "changing.test", fetcher)
    assert len(web.requests["/a"]) == 1


def endless(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b"x" * 500)


@pytest.mark.parametrize(
    "page", [b"x" * 1001, endless, (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 5000))]
)
def test_size_is_limited(web, get, page):
    web.pages["/a"] = page
    with pytest.raises(TooLarge):
        get("/a")


def test_time_is_limited_even_while_headers_trickle(web, get):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nSlow: ")
        while not threading.Event().wait(0.05):
            handler.wfile.write(b"x")

    web.pages["/a"] = trickle
    with pytest.raises(BadInput, match="longer than the limit"):
        get("/a", max_seconds=0.3)


def test_retry_after_is_honoured(web, get, monkeypatch):
    pauses = []
    monkeypatch.setattr("vasculum_gateway.fetching.sleep", pauses.append)
    web.pages = {"/a": [(429, {"Retry-After": 100}, b""), b"image"], "/b": (503, {"Retry-After": 3600}, b"")}
    assert get("/a") == b"image"
    assert max(pauses) > 50
    with pytest.raises(BadInput, match="asked for a pause"):
        get("/b")
    assert len(web.requests["/b"]) == 1
    assert retry_after(formatdate(time.time() + 5000, usegmt=True)) > 4000
    assert retry_after("soon") == 0


def test_only_passing_faults_are_tried_again(web, get):
    web.pages = {"/down": (500, {}, b""), "/loop": (302, {"Location": "/loop"}, b"")}
    for path, cause in (("/down", "500"), ("/none", "404"), ("/loop", "redirects")):
        with pytest.raises(BadInput, match=cause):
            get(path)
    assert (len(web.requests["/down"]), len(web.requests["/none"])) == (ATTEMPTS, 1)


def test_a_host_out_of_reach_is_left_alone(get):
    asked = []

    def unknown(host):
        asked.append(host)
        raise OSError

    fetcher = fetcher_with(resolve=unknown)
    for _ in range(10):
        with pytest.raises(BadInput):
            get("/a", fetcher=fetcher)
    assert len(asked) == 3 * ATTEMPTS


def test_only_listed_folders_are_read(tmp_path):
    (root := tmp_path / "scans").mkdir()
    for file in (root / "a.jpg", tmp_path / "scans-private"):
        file.write_bytes(b"x")
    locations = Locations(SourceSettings(import_roots=str(root)))
    assert locations.names_below(str(root)) == ["a.jpg"]
    outside = [tmp_path / "scans-private", root / ".." / "scans-private", "s3://bucket/a.jpg", "a.jpg"]
    try:
        (root / "link.jpg").symlink_to(outside[0])
        outside.append(root / "link.jpg")
    except OSError:  # Windows allows links to few
        pass
    for location in outside:
        with pytest.raises(Forbidden, match="VASCULUM_IMPORT_ROOTS"), locations.open(str(location)):
            pass
    with pytest.raises(NotFound), locations.open(str(root / "b.jpg")):
        pass

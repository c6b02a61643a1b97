"""A web server on the loopback address, and small files to import."""

import csv
import io
import threading
import zipfile
from collections import defaultdict
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import zxingcpp
from PIL import Image


class Web:
    """A page is bytes, a (status, headers, body), a function of the handler, or a list of these to give in turn."""

    def __init__(self):
        self.pages, self.requests = {}, defaultdict(list)
        web = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                web.requests[self.path].append(
                    (self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
                )
                page = web.pages.get(self.path, (404, {}, b""))
                if isinstance(page, list):
                    page = page.pop(0) if len(page) > 1 else page[0]
                with suppress(ConnectionError):
                    page(self) if callable(page) else self.reply(
                        *((200, {}, page) if isinstance(page, bytes) else page)
                    )

            do_POST = do_GET

            def reply(self, status, headers, body):
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self.server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()


@cache
def card(seed, barcode=None):
    """A small image with no label, which is quick to read."""
    image = Image.new("RGB", (480, 320), (235 - seed % 40, 230 - seed // 40 % 40, 215))
    image.paste((70, 100, 50), (20 + seed % 97, 160, 140 + seed % 97, 200 + seed % 89))
    if barcode:
        code = zxingcpp.create_barcode(barcode, zxingcpp.BarcodeFormat.Code128)
        bars = Image.fromarray(np.asarray(zxingcpp.write_barcode_to_image(code, scale=3)))
        image.paste(bars.crop((0, 0, bars.width, min(bars.height, 90))), (10, 20))
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def table(*rows):
    """CSV from dictionaries."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list({header: None for row in rows for header in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return file.getvalue()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def run(client, collection, file=None, **options):
    """Imports, and returns the report's items."""
    job = client.wait(client.start_import(collection, file, **options))
    return list(client.import_items(job.id))


def statuses(items):
    return [item.status for item in items]


def records(client, collection):
    return {each.id: each.record for each in client.specimens(collection)}


def export(client, collection, form, **options):
    blocks = []
    client.stream_export(collection, blocks.append, form, **options)
    return b"".join(blocks)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}

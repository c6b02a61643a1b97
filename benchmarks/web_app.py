"""Frame time of the web app's map at 100,000 points, and the time until a 10000x6660 TIFF can be zoomed.

    python benchmarks/web_app.py SHEET_IMAGE

Needs Chromium on PATH. The sheet is enlarged to archival size.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import pyvips
from playwright.sync_api import sync_playwright

import vasculum_gateway
from vasculum.images import open_image
from vasculum_gateway.tiles import Original

WEB = Path(vasculum_gateway.__file__).with_name("web")
QUIET = "gpu quic background-networking component-update sync"
FRAMES = """async () => {
  const { Plot } = await import("/views/map/plot.js");
  const { PALETTE } = await import("/lib/palette.js");
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style = "width: 1120px; height: 800px";
  const [x, y] = [0, 1].map(() => Array.from({ length: 100_000 }, Math.random));
  const codes = x.map((_, point) => point % PALETTE.length);
  async function median(draw) {
    const times = [];
    for (let frame = 0; frame < 31; frame++) {
      const start = performance.now();
      draw(frame);
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b)[15];
  }
  const plot = new Plot(canvas, { x, y }, { onHover() {} });
  plot.paint(codes, PALETTE.map((colour, code) => ({ colour, code })));
  const ours = await median((frame) => plot.zoom(frame % 2 ? 1.05 : 1 / 1.05));
  plot.stop();
  const context = canvas.getContext("2d");
  const plain = await median(() => {
    context.clearRect(0, 0, canvas.width, canvas.height);
    codes.forEach((code, point) => {
      context.fillStyle = PALETTE[code];
      context.beginPath();
      context.arc(x[point] * 720, y[point] * 720, 1, 0, 7);
      context.fill();
    });
  });
  return [ours, plain];
}"""


def map_frames() -> list[float]:
    with sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in QUIET.split()]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.route("**/*.js", lambda route: route.fulfill(path=WEB / route.request.url.split("/", 3)[3]))
        page.route("http://localhost/", lambda route: route.fulfill(body="", content_type="text/html"))
        page.goto("http://localhost/")
        return page.evaluate(FRAMES)


def cutting(sheet: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sheet.tif")
        pyvips.Image.thumbnail(str(sheet), 6660, height=10_000, size="force").colourspace("srgb").tiffsave(str(file))
        start = time.perf_counter()
        pyramid = Original(**vars(open_image(file, 10**8))).pyramid()
        return time.perf_counter() - start, sum(map(len, pyramid.values())) / 2**20


if __name__ == "__main__":
    seconds, megabytes = cutting(Path(sys.argv[1]))
    ours, plain = map_frames()
    print(f"Map frame while zooming, 100,000 points  {ours:7.1f} ms  (a 60 Hz screen allows no less than 16.7)")
    print(f"The same with one canvas path a point    {plain:7.1f} ms")
    print(f"Cutting a 10000x6660 TIFF into tiles     {seconds:7.1f} s   ({megabytes:.0f} MB kept in memory)")

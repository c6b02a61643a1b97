"""`vasculum serve` on one machine: models, first key, the four services, and how to begin."""

import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

from vasculum.local import LocalGateway, announced
from vasculum.sample import draw_sheet
from vasculum.service.locks import only_process
from vasculum_cli.supervisor import VASCULUM, Supervisor
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.keys import Keys
from vasculum_gateway.settings import GatewaySettings

_CONSOLE = "console"


def run_installation(host: str, port: int) -> None:
    settings = GatewaySettings()
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell starts a background job with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    with only_process(settings.make_data_dir(), "installation"), suppress(KeyboardInterrupt):
        supervisor, keys = Supervisor(host, port), Keys(Catalogue(settings))
        print("Preparing the models. The first start downloads them.", file=sys.stderr)
        # In a process of its own, which gives back the gigabyte that preparing the models takes.
        if status := subprocess.run([*VASCULUM, "models", "fetch"]).returncode:
            sys.exit(status)
        print("Starting the four services...", file=sys.stderr)
        # Replaced before the gateway listens, so a key that a crash left behind opens nothing.
        key = None if settings.admin_key else keys.create("admin", "admin", key_id=_CONSOLE)
        with announced(settings.data_dir, LocalGateway(supervisor.url, key)) if key else nullcontext(), supervisor:
            supervisor.wait_until_ready()
            print(_welcome(settings, keys, supervisor.url, key), flush=True)
            supervisor.keep_running()


def _welcome(settings: GatewaySettings, keys: Keys, url: str, console_key: str | None) -> str:
    sample = settings.data_dir / "sample-sheet.jpg"
    if not sample.exists():
        draw_sheet().save(sample, quality=88)
    if not console_key:
        key, note = "$VASCULUM_ADMIN_KEY", "as you set it"
    elif all(each.id == _CONSOLE for each in keys.list()):
        key, note = keys.create("admin", "admin"), "admin; keep it, it is not shown again"
    else:  # only digests are stored, so the first key cannot be printed twice
        key, note = console_key, "admin, until the next start; your other keys still work"
    return f"""
Vasculum is ready. Ctrl-C stops it.

  Address  {url}
  Sign in  {url}/{"" if settings.admin_key else f"#key={key}"}
  Key      {key}  ({note})
  Data     {settings.data_dir}

Open the link to add scans in the browser. Or, in another terminal:

  {_program()} ingest YOUR-FOLDER --collection main

Read a sample sheet through the API:

  curl -H "Authorization: Bearer {key}" -F "file=@{sample.resolve()}" {url}/v1/labels/read
"""


def _program() -> str:
    """With its folder, which is seldom on the PATH of a new terminal."""
    program = shutil.which("vasculum", path=Path(sys.executable).parent) or "vasculum"
    return f'"{program}"' if " " in program else program

"""`vasculum serve` on one machine: models, first key, the four services, and how to begin."""

import signal
import subprocess
import sys
from contextlib import suppress

from vasculum.sample import draw_sheet
from vasculum.service.locks import only_process
from vasculum_cli.supervisor import VASCULUM, Supervisor
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.keys import Keys
from vasculum_gateway.settings import GatewaySettings


def run_installation(host: str, port: int) -> None:
    settings = GatewaySettings()
    keys = Keys(Catalogue(settings))
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell starts a background job with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    with only_process(settings.data_dir, "installation"), suppress(KeyboardInterrupt):
        supervisor = Supervisor(host, port)
        # In a process of its own, which gives back the gigabyte that preparing the models takes.
        if status := subprocess.run([*VASCULUM, "models", "fetch"]).returncode:
            sys.exit(status)
        print("Starting the four services...", file=sys.stderr)
        with supervisor:
            supervisor.wait_until_ready()
            print(_welcome(settings, keys, supervisor.url), flush=True)
            supervisor.keep_running()


def _welcome(settings: GatewaySettings, keys: Keys, url: str) -> str:
    sample = settings.data_dir / "sample-sheet.jpg"
    if not sample.exists():
        draw_sheet().save(sample, quality=88)
    if settings.admin_key:
        key, note = "$VASCULUM_ADMIN_KEY", "as you set it"
    elif not keys.list():
        key, note = keys.create("admin", "admin"), "admin; keep it, it is not shown again"
    else:  # only digests are stored, so the first key cannot be printed twice
        key, note = (
            keys.create("admin", "admin", key_id="console"),
            "admin, until the next start; your other keys still work",
        )
    return f"""
Vasculum is ready. Ctrl-C stops it.

  Address  {url}
  Sign in  {url}/{"" if settings.admin_key else f"#key={key}"}
  Key      {key}  ({note})
  Data     {settings.data_dir}

Read a sample sheet:

  curl -H "Authorization: Bearer {key}" -F "file=@{sample.resolve()}" {url}/v1/labels/read
"""

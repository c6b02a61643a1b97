"""The project as others install it: each image's recipe, a wheel, and a git URL, all in clean environments."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.cluster.servers import ROOT, answers, replica
from tests.stack import eventually, sheet
from vasculum import Client

pytestmark = pytest.mark.cluster
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(command, cwd=ROOT, **variables):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | {"PATH": PATH} | variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout


def build_like_the_image(service, folder):
    recipe = re.search(r"^RUN (uv venv .*)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE)[1]
    home = folder / f"{service}-venv"
    extras = SERVICES[service]["build"]["args"]["EXTRAS"]
    run(["sh", "-c", recipe], VIRTUAL_ENV=str(home), EXTRAS=extras, UV_PYTHON_DOWNLOADS="never")
    assert not list(home.glob("lib/*/site-packages/torch"))
    return home / "bin/vasculum"


def test_each_image_installs_what_its_service_needs(tmp_path):
    settings = {"VASCULUM_CLUSTER_TOKEN": "token", "VASCULUM_ADMIN_KEY": "key"}
    with ExitStack() as running:
        for service in ("label-reader", "embedder", "search", "gateway"):
            assert SERVICES[service]["command"][:2] == ["serve", service]
            server = replica(service, tmp_path, settings, [build_like_the_image(service, tmp_path)])
            settings[f"VASCULUM_{service.removeprefix('label-').upper()}_URL"] = running.enter_context(server).url
        eventually(lambda: answers(f"{server.url}/readyz"))
        with Client(server.url, "key") as client:
            client.put_collection("main")
            assert client.put_specimen("main", "a", sheet(0)).record["genus"] == "Salix"
            assert client.search(sheet(0))[0].id == "a"
    export = [build_like_the_image("models", tmp_path), "models", "export", "triton", "--target=onnxruntime"]
    assert len(run(export, tmp_path).splitlines()) == len(list(tmp_path.glob("triton/*/1/model.onnx"))) > 2


def install(requirement, folder):
    run(["uv", "venv", "--python", sys.executable, folder / "venv"])
    run(["uv", "pip", "install", "-p", folder / "venv", "--constraint", "constraints.txt", requirement])
    return folder / "venv/bin"


def test_a_wheel_reads_a_sheet_outside_the_checkout(tmp_path):
    run(["uv", "build", "--wheel", "--out-dir", tmp_path])
    programs = install(f"{next(tmp_path.glob('*.whl'))}[all]", tmp_path)
    (tmp_path / "sheet.jpg").write_bytes(sheet(1))
    reading = json.loads(run([programs / "vasculum", "read", "sheet.jpg", "--format", "jsonl"], tmp_path))
    assert reading["record"]["genus"] == "Galium"


def test_the_client_installs_from_git_without_the_models_libraries(tmp_path):
    programs = install(f"vasculum @ git+{ROOT.as_uri()}", tmp_path)
    check = "import importlib.util as u, vasculum; print(vasculum.Client().http.base_url, u.find_spec('numpy'))"
    assert run([programs / "python", "-c", check], tmp_path).split() == ["http://127.0.0.1:8000", "None"]
    refusal = subprocess.run([programs / "vasculum", "serve"], capture_output=True, text=True)
    assert "[all] extra" in refusal.stderr

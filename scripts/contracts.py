"""Writes each service's OpenAPI document and the protobuf module. A test fails when the committed ones differ."""

import importlib
import json
import sys
import tempfile
from pathlib import Path

from grpc_tools import protoc

from vasculum_cli.services import PACKAGES

ROOT = Path(__file__).parents[1]


def contracts() -> dict[Path, str]:
    files = {}
    for name, package in PACKAGES.items():
        document = importlib.import_module(f"{package}.app").create_app().openapi()
        files[ROOT / "proto" / f"{name}.openapi.json"] = json.dumps(document, indent=1) + "\n"
    with tempfile.TemporaryDirectory() as out:
        if protoc.main(["protoc", f"-I{ROOT / 'proto'}", f"--python_out={out}", f"--pyi_out={out}", "vectors.proto"]):
            sys.exit("protoc failed")
        for file in Path(out).iterdir():
            files[ROOT / "src/vasculum/wire" / file.name] = file.read_text(encoding="utf-8")
    return files


if __name__ == "__main__":
    for path, content in contracts().items():
        path.write_text(content, encoding="utf-8", newline="\n")

"""Runs the `python` and `sh` blocks of a docs page, in order, against a running installation.

A `text` block is shown and not run. A page's Python blocks share their variables, and so do its shell blocks.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
_BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_SAVE = "\n{ declare -f; declare -p | grep -E '^declare -- [a-z]'; } > .shell || true"


def run_examples(page, stack, folder, replacements=None):
    """`folder` holds the files that the examples name. Returns the number of blocks that ran."""
    if os.name == "nt" or not (shutil.which("bash") and shutil.which("curl")):
        pytest.skip("the examples need bash and curl")
    text = (DOCS / page).read_text(encoding="utf-8")
    for shown, real in (replacements or {}).items():
        text = text.replace(shown, real)
    variables, blocks = {}, _BLOCK.findall(text)
    (folder / ".shell").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        for name, value in {"URL": stack.url, "KEY": stack.key, "DATA_DIR": stack.data_dir}.items():
            patch.setenv(f"VASCULUM_{name}", str(value))
        for language, code in blocks:
            if language == "python":
                exec(compile(code, page, "exec"), variables)
            else:
                script = f"source ./.shell\nset -e -o pipefail\n{code}{_SAVE}"
                result = subprocess.run(["bash", "-c", script], capture_output=True, encoding="utf-8", errors="replace")
                assert result.returncode == 0, f"{page}:\n{code}\n{result.stdout[-1000:]}\n{result.stderr[-1000:]}"
    return len(blocks)

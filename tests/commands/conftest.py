import sys
from types import SimpleNamespace

import pytest

from vasculum_cli.main import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs `vasculum ...` in this process, in an empty folder. `error` is the one line that it ended with."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["vasculum", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        out, err = capsys.readouterr()
        assert bool(end.value.code) == fails, (end.value.code, err)
        return SimpleNamespace(out=out, err=err, error=str(end.value.code))

    return command


@pytest.fixture
def signed_in(stack, monkeypatch):
    monkeypatch.setenv("VASCULUM_URL", stack.url)
    monkeypatch.setenv("VASCULUM_KEY", stack.key)

from scripts.contracts import contracts


def test_the_committed_contracts_are_those_of_the_code():
    drifted = [path.name for path, content in contracts().items() if path.read_text(encoding="utf-8") != content]
    assert not drifted, "run `make proto`"

"""Runs atheris on one target: `python -m fuzz.mutation TARGET FOLDER [libFuzzer's flags]`. Linux only."""

import re
import sys
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["vasculum", "vasculum_gateway", "vasculum_reader"]):
    from fuzz.targets import TARGETS

# Coverage says nothing of the inside of a regular expression, so the fuzzer is handed words to try.
_AWKWARD = [
    *("\0", "²", "٣", "½", "ß", "İ", "ﬁ", "\u0301", "\u2028", "\x85", "\xa0", "\ufeff", "\r", "−", "–", "00", "0000"),
    *("9" * 20, "1e999", "NaN", "Infinity", "null", "true", "[]", "{}", '""', "\\ud800", "\\u0000", "<uffffff/>"),
]


def main(name: str, folder: Path, flags: list[str]) -> None:
    target, corpus, dictionary = TARGETS[name], folder / "corpus", folder / "words"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        target.run(seed)
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    words = {*_AWKWARD, *re.findall(r"\w{1,30}|\W", " ".join(target.seeds))}
    dictionary.write_text(
        "".join('"\\x' + word.encode().hex(" ").replace(" ", "\\x") + '"\n' for word in words), "ascii"
    )
    seen = set()

    def attempt(data: bytes) -> None:
        """Keeps one input for each place that fails, and goes on."""
        try:
            target.run(text := data.decode(errors="ignore"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (fault := f"fault-{Path(place.filename).stem}-{place.lineno}") not in seen:
                seen.add(fault)
                (folder / fault).write_text(f"{text!r}\n\n{traceback.format_exc()}", "utf-8", "backslashreplace")

    atheris.Setup([name, str(corpus), f"-dict={dictionary}", f"-artifact_prefix={folder}/fault-", *flags], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])

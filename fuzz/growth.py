"""Looks for time that grows faster than the input: `python -m fuzz.growth TARGET...`.

Each seed, and each kind of word and mark in it, is repeated in place: to a tenth of the limit, then to all of it.
"""

import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

from fuzz.targets import TARGETS, Target
from vasculum.reading import MAX_TEXT_CHARACTERS

_LONGEST_SECONDS = 5
_NOTICED_SECONDS = 0.3
_GREATEST_GROWTH = 30  # for ten times the input; a quadratic parser takes a hundred times as long


class _TooSlow(BaseException):
    pass


def main(names: list[str]) -> int:
    signal.signal(signal.SIGVTALRM, _give_up)
    faults = 0
    for name in names:
        target = TARGETS[name]
        target.run(target.seeds[0])
        for before, unit, after in _repeatable(target.seeds):
            times = (MAX_TEXT_CHARACTERS - len(before + after)) // len(unit)
            short = _seconds(target, before + unit * (times // 10) + after)
            if short * 100 < _NOTICED_SECONDS:
                continue
            long = _seconds(target, before + unit * times + after)
            if long > min(0.9 * _LONGEST_SECONDS, max(_NOTICED_SECONDS, _GREATEST_GROWTH * short)):
                print(f"{name}: {before[-20:]!r} + {unit[:30]!r} * {times}: {long:.2f} s; a tenth: {short:.3f} s")
                faults += 1
    return faults


def _repeatable(seeds: list[str]) -> Iterator[tuple[str, str, str]]:
    shapes = set()
    for seed in seeds:
        yield "", f"{seed} ", ""
        for pattern in (r"\w+|\W", r"\w+\W+"):
            for match in re.finditer(pattern, seed):
                shape = re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "0", match[0])))
                if shape not in shapes:
                    shapes.add(shape)
                    yield seed[: match.start()], match[0], seed[match.end() :]


def _seconds(target: Target, text: str) -> float:
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, _LONGEST_SECONDS)
    try:
        with suppress(_TooSlow):
            target.run(text)
    except Exception as error:
        print(f"{text[:60]!r}... fails: {error!r:.200}")
        return _LONGEST_SECONDS
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def _give_up(*_: object) -> None:
    raise _TooSlow


if __name__ == "__main__":
    sys.exit(bool(main(sys.argv[1:])))

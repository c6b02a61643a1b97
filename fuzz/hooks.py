"""What schemathesis does to each request before it sends it."""

import json
import os
import random

import schemathesis

from fuzz.confinement import Scene, confined, existing
from tests.exchange.support import card

_SCENE = Scene(*json.loads(os.environ["FUZZ_SCENE"]))


@schemathesis.hook
def before_call(_context, case, _options):
    path, chance = case.operation.path, random.Random(repr((case.path_parameters, case.query, case.body)))
    if case.path_parameters and chance.random() < 0.9:
        known = existing(case.method, path, _SCENE, chance)
        case.path_parameters = {name: known[name] for name in case.path_parameters}
    if "/imports" in path and isinstance(case.body, dict) and chance.random() < 0.8:  # all options at once never fit
        kept = chance.sample(sorted(case.body), min(2, len(case.body)))
        case.body = {name: case.body[name] for name in kept} | {chance.choice(("file", "file", "source")): ""}
    if isinstance(case.body, dict) and "file" in case.body and chance.random() < 0.8:
        case.body["file"] = card(1)
    if "wait" in (case.query or {}) and chance.random() < 0.9:
        case.query["wait"] = 1
    if case.media_type:
        case.body = confined(path, case.body, _SCENE, chance)

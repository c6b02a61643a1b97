"""The vision-language engine against llama.cpp serving SmolVLM."""

import pytest

from tests.cluster.llama import llama_server
from tests.stack import sheet
from vasculum.reading import SURE
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.engines.support import support
from vasculum_reader.reader import Reader

pytestmark = pytest.mark.cluster


def test_a_real_model_answers_in_the_schema_and_its_inventions_are_not_sure(tmp_path):
    with llama_server(tmp_path / "llama.log") as url:
        reading = Reader(EngineSettings(engine="vision-language", vlm_url=url, vlm_timeout=550)).read(sheet())
    assert not [warning for warning in reading.warnings if "vision-language" in warning]
    # So small a model muddles the fields, but it must have seen the label.
    assert any(support(str(value), reading.text) == 1 and len(str(value)) > 5 for value in reading.record.values())
    assert max(reading.confidence.values()) < SURE

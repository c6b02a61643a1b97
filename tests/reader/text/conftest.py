import pytest

from vasculum.reading import ReadingOptions
from vasculum.settings import Settings
from vasculum_reader.names.importing import import_names
from vasculum_reader.text import Interpreter, page_from_text

WCVP = """plant_name_id|taxon_rank|taxon_status|family|genus|species|taxon_name|taxon_authors|accepted_plant_name_id
1|Genus|Accepted|Cyperaceae|Carex||Carex|L.|1
2|Species|Accepted|Cyperaceae|Carex|nigra|Carex nigra|(L.) Reichard|2
3|Species|Illegitimate|Cyperaceae|Carex|nigra|Carex nigra|All.|4
4|Species|Accepted|Cyperaceae|Carex|parviflora|Carex parviflora|Host|4
5|Species|Synonym|Cyperaceae|Carex|goodenowii|Carex goodenowii|J.Gay|2
6|Species|Accepted|Cyperaceae|Carex|flacca|Carex flacca|Schreb.|6
7|Species|Accepted|Poaceae|Agrostis|exarata|Agrostis exarata|Trin.|7
8|Species|Accepted|Poaceae|Poa|flaccida|Poa flaccida|Hook.|8
9|Species|Accepted|Poaceae|Poa|flacea|Poa flacea|Mez|9
10|Subspecies|Accepted|Cyperaceae|Carex|nigra|Carex nigra subsp. juncea|(Fr.) Soó|10
11|Species|Accepted|Salicaceae|Salix|arctica|Salix arctica|Pall.|11
12|Species|Accepted|Salicaceae|Salix|rubens|Salix × rubens|Schrank|12
13|Species|Misapplied|Cyperaceae|Carex|acuta|Carex acuta|auct.|2
"""


@pytest.fixture(scope="session")
def wcvp(tmp_path_factory):
    path = tmp_path_factory.mktemp("wcvp") / "wcvp_names.csv"
    path.write_text(WCVP, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def listed(tmp_path_factory, wcvp):
    """An interpreter with the small checklist."""
    folder = tmp_path_factory.mktemp("listed")
    import_names([str(wcvp)], folder)
    return Interpreter(Settings(data_dir=folder))


@pytest.fixture(scope="session")
def unlisted(tmp_path_factory):
    return Interpreter(Settings(data_dir=tmp_path_factory.mktemp("unlisted")))


@pytest.fixture(scope="session")
def parse(unlisted):
    def parse(text, interpreter=unlisted, **options):
        return interpreter.interpret(page_from_text(text), ReadingOptions(**options))

    return parse

import pytest

from vasculum_gateway import specimens
from vasculum_gateway.protection import protected_names
from vasculum_reader.names.checklist import LatestChecklist
from vasculum_reader.names.importing import import_names
from vasculum_reader.names.synonymy import with_synonyms

WCVP = """plant_name_id|taxon_rank|taxon_status|family|taxon_name|taxon_authors|accepted_plant_name_id
1|Genus|Accepted|Ranunculaceae|Pulsatilla|Mill.|1
2|Species|Accepted|Ranunculaceae|Pulsatilla patens|(L.) Mill.|2
3|Species|Synonym|Ranunculaceae|Anemone patens|L.|2
4|Subspecies|Accepted|Ranunculaceae|Pulsatilla patens subsp. flavescens|(Zucc.) Zämelis|4
5|Species|Synonym|Ranunculaceae|Anemone flavescens|Zucc.|4
6|Species|Accepted|Ranunculaceae|Anemone nemorosa|L.|6
7|Species|Synonym|Orchidaceae|Nigritella nigra|(L.) Rchb.f.|8
8|Species|Accepted|Orchidaceae|Gymnadenia nigra|(L.) Rchb.f.|8
9|Species|Synonym|Orchidaceae|Satyrium nigrum|L.|8
10|Species|Accepted|Asteraceae|Arnica montana|L.|10
11|Species|Synonym|Asteraceae|Anemone dubia|Hort.|10
12|Species|Accepted|Isoetaceae|Isoëtes lacustris|L.|12
13|Species|Synonym|Isoetaceae|Calamaria lacustris|(L.) Kuntze|12
"""


@pytest.fixture(scope="module")
def checklist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synonyms")
    (folder / "names.csv").write_text(WCVP, encoding="utf-8")
    import_names([str(folder / "names.csv")], folder)
    return LatestChecklist(folder).get()


def is_protected(listed, checklist, **record):
    row = specimens.new("c", "1")
    row.supplied = record
    specimens.derive(row, protected_names([listed, *with_synonyms([listed], checklist)]))
    return row.protected


@pytest.mark.parametrize(
    ("listed", "filed"),
    [
        ("Pulsatilla patens (L.) Mill.", "Anemone patens L."),
        ("Anemone patens", "Pulsatilla patens"),
        ("Nigritella nigra", "Satyrium nigrum"),
        ("pulsatilla patens", "Anemone patens"),
        ("PULSATILLA PATENS", "Anemone patens"),
        ("Pulsatilla Patens Mill.", "Anemone patens"),
        ("Pulsatilla patens", "Anemone flavescens"),
        ("Pulsatilla patens subsp. flavescens", "Anemone patens"),
        ("Pulsatilla patens var. unlisted", "Anemone patens"),
        ("Anemone flavescens", "Anemone patens"),
        ("Pulsatilla", "Anemone patens"),
        ("Nigritella", "Gymnadenia nigra"),
        ("Gymnadenia", "Satyrium nigrum"),
        ("Orchidaceae", "Gymnadenia conopsea"),
        ("Compositae", "Arnica montana"),
        ("ASTERACEAE", "Anemone dubia"),
        ("Isoëtes lacustris", "Calamaria lacustris"),
        ("Isoetes", "Calamaria lacustris"),
    ],
)
def test_a_listed_taxon_is_protected_under_each_of_its_names(checklist, listed, filed):
    assert is_protected(listed, checklist, scientificName=filed)
    assert not is_protected(listed, checklist, scientificName="Anemone nemorosa")


def test_a_familys_two_names_need_no_checklist():
    assert is_protected("Asteraceae", None, family="Compositae")
    assert is_protected("Palmae", None, family="Arecaceae")

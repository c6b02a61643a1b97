import gzip
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from vasculum.errors import BadInput
from vasculum.settings import Settings
from vasculum_reader.names.checklist import LatestChecklist
from vasculum_reader.names.correction import match_name
from vasculum_reader.names.importing import import_names
from vasculum_reader.names.parsing import Name, parse_name
from vasculum_reader.names.routes import router
from vasculum_reader.text import Interpreter

LABEL = "HERBARIUM\n{}\nBog south of the lake.\nColl. A. Berg 1204\n12 June 1987"
WFO = """taxonID\tscientificName\ttaxonRank\tscientificNameAuthorship\tfamily\ttaxonomicStatus\tacceptedNameUsageID
wfo-1\tPoaceae\tfamily\tBarnhart\tPoaceae\tAccepted\t
wfo-2\tPoa royleana\tspecies\tSteud.\t\tSynonym\twfo-3
wfo-3\tPoa annua\tspecies\tL.\tPoaceae\tAccepted\t
"""


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Carex nigra (L.) Reichard", Name("Carex", "nigra", author="(L.) Reichard")),
        ("Carex cf. nigra L. f.", Name("Carex", "nigra", author="L. f.", qualifier="cf. nigra")),
        ("Carex nigra L. ssp. juncea (Fr.) Soó", Name("Carex", "nigra", "subsp.", "juncea", "(Fr.) Soó")),
        ("Daucus carota L. subsp. carota", Name("Daucus", "carota", "subsp.", "carota", "L.")),
        ("Salix x rubens Schrank", Name("Salix", "rubens", author="Schrank", hybrid=True)),
        ("Salix alba x fragilis", Name("Salix", parents="alba × fragilis")),
        ("Poa alpina de Vries ex Hook.", Name("Poa", "alpina", author="de Vries ex Hook.")),
        ("Vaccinium vitis-idaea L. ?", Name("Vaccinium", "vitis-idaea", author="L.", qualifier="?")),
        ("Acer rubrum 'Red Sunset'", Name("Acer", "rubrum", cultivar="Red Sunset")),
        ("Carex nigra Berg, sp. nov.", Name("Carex", "nigra", author="Berg")),
        ("Carex sp.", Name("Carex")),
    ],
)
def test_parts_of_a_name(text, name):
    assert parse_name(text) == name


@given(st.text("Cabcx ×().?-'fvar", max_size=30))
def test_any_text_gives_a_name_with_a_genus_or_none(text):
    name = parse_name(text)
    assert name is None or name.genus[0].isupper()


@pytest.mark.parametrize("written", ["AGRCSTIS EXARATA Trin.", "Agrostis exarafa Trin.", "Agrostis exa rata Trin."])
def test_a_misread_name_is_corrected(parse, listed, written):
    record = parse(LABEL.format(written), listed).record
    assert (record["scientificName"], record["verbatimIdentification"]) == ("Agrostis exarata Trin.", written)
    assert record["family"] == "Poaceae"


@pytest.mark.parametrize("written", ["Carex flaccida Sw.", "Carex flacea Sw.", "Festuca exarata Sw."])
def test_a_name_that_the_list_lacks_is_kept(parse, listed, written):
    assert parse(LABEL.format(written), listed).record["scientificName"] == written


def test_the_ink_decides_between_listed_names(listed):
    def ink_of(truth):
        return lambda spellings: [-1.0 if each in (truth, "poa flacca") else -15.0 for each in spellings]

    for truth in ("poa flacea", "poa flaccida"):
        assert match_name("poa", "flacca", listed.checklists.get(), ink_of(truth), False).epithet == truth[4:]


def test_homonyms_give_no_author_or_accepted_name_unless_the_label_picks_one(parse, listed):
    bare, picked, single = (
        parse(LABEL.format(n), listed).record for n in ("Carex nigra", "Carex nigra All.", "Carex goodenowii")
    )
    assert not {"scientificNameAuthorship", "acceptedNameUsage"} & bare.keys()
    assert picked["acceptedNameUsage"] == "Carex parviflora Host"
    assert (single["scientificNameAuthorship"], single["acceptedNameUsage"]) == ("J.Gay", "Carex nigra (L.) Reichard")


def test_a_running_interpreter_takes_up_each_import(parse, tmp_path, wcvp):
    interpreter = Interpreter(Settings(data_dir=tmp_path))
    assert "family" not in parse(LABEL.format("Poa royleana Steud."), interpreter).record
    import_names([str(wcvp)], tmp_path)
    assert "acceptedNameUsage" not in parse(LABEL.format("Poa royleana Steud."), interpreter).record
    with zipfile.ZipFile(tmp_path / "backbone.zip", "w") as archive:
        archive.writestr("classification.csv", WFO)
    assert import_names([str(tmp_path / "backbone.zip")], tmp_path) == 2
    assert parse(LABEL.format("Poa royleana Steud."), interpreter).record["acceptedNameUsage"] == "Poa annua L."


def test_import_from_an_address(tmp_path):
    (tmp_path / "taxa.csv.gz").write_bytes(
        gzip.compress(b"Our list\n\ndwc:scientificName;Family;x\nPoa annua L.;POACEAE;1\n")
    )
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        assert import_names([f"{address}/taxa.csv.gz"], tmp_path) == 1
        with pytest.raises(BadInput, match="404"):
            import_names([f"{address}/none.csv"], tmp_path)
        server.shutdown()
    (entry,) = LatestChecklist(tmp_path).get().species("Poa", "annua")
    assert (entry.author, entry.family) == ("L.", "Poaceae")


@pytest.mark.parametrize(("table", "cause"), [("a,b\n1,2\n", "no scientificName"), ("", "no plant names")])
def test_a_bad_table_leaves_the_checklist_as_it_was(tmp_path, wcvp, table, cause):
    import_names([str(wcvp)], tmp_path)
    (tmp_path / "bad.csv").write_text(table, encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        import_names([str(tmp_path / "bad.csv")], tmp_path)
    assert "carex" in LatestChecklist(tmp_path).get().genera


def test_a_damaged_archive_is_refused(tmp_path):
    path = tmp_path / "backbone.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("classification.csv", WFO)
    path.write_bytes(path.read_bytes().replace(b"Poa", b"Pea"))
    with pytest.raises(BadInput, match="damaged"):
        import_names([str(path)], tmp_path)


def test_routes(listed, unlisted):
    app = FastAPI()
    app.include_router(router)
    client = TestClient(app)

    def names(prefix):
        return [each["scientificName"] for each in client.get("/v1/names", params={"prefix": prefix}).json()["names"]]

    def synonyms(name):
        return set(client.post("/v1/names/synonyms", json={"names": [name]}).json()["names"])

    app.state.interpreter = listed
    assert names("carex NI") == ["Carex nigra", "Carex nigra subsp. juncea"]
    assert (names("Car")[0], names("%"), names("Carex nigra s")) == ("Carex", [], ["Carex nigra subsp. juncea"])
    assert (
        synonyms("Carex goodenowii J.Gay")
        == synonyms("Carex nigra (L.) Reichard")
        == {"Carex goodenowii", "Carex nigra"}
    )
    app.state.interpreter = unlisted
    assert (names("Car"), synonyms("Carex nigra L.")) == ([], {"Carex nigra"})

"""Trains a tiny Donut from random weights with `vasculum train donut`, and scores it on renderings it has not seen.

    python -m benchmarks.donut_from_scratch FOLDER

The trained and the untrained model are each served through the gateway. Run it again to resume, or only to score.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

from PIL import Image

from tests.stack import Stack
from vasculum_reader.engines.donut.network.layout import read_layout
from vasculum_reader.engines.donut.network.model import load_parts
from vasculum_reader.engines.donut.training.rendering import find_typefaces, render_label
from vasculum_reader.engines.donut.training.run import save_checkpoint
from vasculum_reader.engines.donut.training.starting import new_model

VASCULUM = (sys.executable, "-m", "vasculum_cli")
VOCABULARY = {
    "verbatimIdentification": """Salix lanata L.|Poa alpina L.|Carex nigra (L.) Reichard|Galium boreale L.
        |Betula nana L.|Viola biflora L.|Dryas octopetala L.|Oxyria digyna (L.) Hill|Juncus trifidus L.
        |Silene acaulis (L.) Jacq.|Rubus chamaemorus L.|Luzula spicata (L.) DC.""",
    "locality": """Near Alta|Shore of Lake Femund|Dovre, Kongsvoll|Bog west of Lom|Ridge above Finse|Tromsdalen
        |2 km north of Oppdal|Valley of the Otta|Road to Geilo|Island off Vadsø|Above Rjukan|Mouth of the Tana""",
    "recordedBy": """A. Berg|M. Halvorsen|R. Okafor|T. Eriksen|K. Lund|J. Nordby|S. Dahl|P. Aas|E. Myhre|O. Strand
        |L. Fjeld|H. Wold""",
}
MONTHS = ("May", "June", "July", "August")


def made_up_row(chance: random.Random, choices: int = 12, dated: bool = True) -> dict[str, str]:
    row = {term: chance.choice(values.split("|")[:choices]).strip() for term, values in VOCABULARY.items()}
    lines = [row["verbatimIdentification"], row["locality"], f"Leg. {row['recordedBy']}"]
    if dated:
        row["verbatimEventDate"] = f"{chance.randint(1, 28)} {chance.choice(MONTHS)} {chance.randint(1950, 1999)}"
        lines.append(row["verbatimEventDate"])
    return {**row, "text": "\n".join(lines)}


def write_rows(file: Path, rows: list[dict[str, str]]) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return file


def draw_rows(folder: Path, rows: list[dict[str, str]], fonts: Path | None = None) -> Path:
    """Writes each row's picture, and returns the file of their truth."""
    truth = write_rows(folder / "truth.jsonl", [{"file": f"{n}.png", **row} for n, row in enumerate(rows)])
    typefaces, chance = find_typefaces(fonts), random.Random("unseen")
    for n, row in enumerate(rows):
        Image.fromarray(render_label(row["text"], typefaces, chance)).save(folder / f"{n}.png")
    return truth


def write_untrained(trained: Path, folder: Path) -> Path:
    """The same geometry and tokenizer, with random weights."""
    _, tokenizer = load_parts(trained)
    save_checkpoint(new_model("tiny", len(tokenizer)), tokenizer, read_layout(trained), folder)
    return folder


def read_through_gateway(checkpoint: Path, pictures: list[Path], output: Path) -> Path:
    with Stack(output.with_suffix(""), donut_checkpoint=checkpoint, engine="donut") as stack:
        rows = [{"file": picture.name, **stack.client.read(picture).record} for picture in pictures]
    return write_rows(output, rows)


def main(folder: Path) -> None:
    chance, trained = random.Random(0), folder / "trained"
    rows = write_rows(folder / "rows.jsonl", [made_up_row(chance) for _ in range(20_000)])
    options = "--from scratch --geometry tiny --size 160x96 --rendered 0 --batch-size 32 --epochs 4 --validation 200"
    subprocess.run([*VASCULUM, "train", "donut", rows, "--out", trained, *options.split()], check=True)
    truth = draw_rows(folder / "unseen", [made_up_row(chance) for _ in range(200)])
    pictures = sorted(truth.parent.glob("*.png"))
    for checkpoint in (write_untrained(trained, folder / "untrained"), trained):
        readings = read_through_gateway(checkpoint, pictures, folder / f"served-{checkpoint.name}.jsonl")
        print(f"\n{checkpoint.name}", flush=True)
        subprocess.run([*VASCULUM, "eval", "labels", truth, "--readings", readings], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

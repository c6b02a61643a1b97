"""Makes the two small models in `model/`. Its README.md has the commands that made the shipped ones."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import babel
import cv2
import numpy as np
import typer
from PIL import Image, ImageDraw, ImageFont

from vasculum.images import open_image
from vasculum.runners import Runner, Tensor
from vasculum.runners.openvino import OpenVinoRunner
from vasculum.settings import Settings
from vasculum.tables import read_table
from vasculum_reader.sheet import letters, scripts
from vasculum_reader.sheet.detector import Detector
from vasculum_reader.sheet.geometry import Canvas, Strip
from vasculum_reader.sheet.networks import network_files
from vasculum_reader.sheet.recogniser import frames_of
from vasculum_reader.sheet.scripts import Script
from vasculum_reader.sheet.spelling import folded

app = typer.Typer(add_completion=False)

_LANGUAGES = {
    Script.LATIN: "en en en es pt fr de it nl sv nb fi pl cs tr hu et",
    Script.HAN: "zh zh_Hant ja",
    Script.UNREADABLE: "ru ru ru ru ru uk bg sr el el el ko ko ko ar fa he th hi bn ta ka hy",
}


@app.command("letters")
def train_letters(checklist: Path, records: list[Path]) -> None:
    """Count letter sequences. Each table of records weighs the same, and the checklist as much as four."""
    phrases = (Path(__file__).parents[1] / "synthetic" / "phrases").glob("*.ini")
    sources = [(4, _words(cell for row in read_table(checklist) for cell in row.values()))]
    sources += [(1, _words({cell for row in read_table(table) for cell in row.values()})) for table in records]
    sources += [(1, _words(re.sub(r"<.*?>|\w+ =", " ", file.read_text("utf-8")) for file in phrases))]
    weights: dict[str, float] = {}
    for share, counts in sources:
        total = sum(count**0.6 for count in counts.values())  # damped, so that no collector or place dominates
        for word, count in counts.items():
            weights[word] = weights.get(word, 0) + 40_000 * share * count**0.6 / total
    grams: dict[str, float] = {}
    for word, weight in ((f" {word} ", weight) for word, weight in weights.items() if weight >= 0.3):
        for end in range(2, len(word) + 1):
            for start in range(max(0, end - letters.ORDER), end):
                grams[word[start:end]] = grams.get(word[start:end], 0) + weight
    keys, counted = np.array(sorted((letters.gram_key(gram), n) for gram, n in grams.items() if n >= 1.5)).T
    steps, log_counts = np.diff(keys, prepend=0).astype(np.uint32), np.rint(4 * np.log2(counted)).astype(np.uint8)
    np.savez_compressed(letters.WEIGHTS, steps=steps, log_counts=log_counts)


def _words(texts: Iterable[str]) -> Counter[str]:
    prose = (text for text in texts if ("://" not in text and " " in text) or text.isalpha())
    counts: Counter[str] = Counter()
    for word, count in Counter(word for text in prose for word in re.findall(r"[^\W\d_]+", text)).items():
        if re.fullmatch("[a-z]+", plain := "".join(map(folded, word))):
            counts[plain] += count
    return counts


@app.command("scripts")
def train_scripts(fonts: Path, latin_sheets: list[Path], lines: int = 5000) -> None:
    """Learn the scripts from lines drawn in a folder's fonts, and from images that bear only Latin writing."""
    from sklearn.neural_network import MLPClassifier

    settings, chance = Settings(), random.Random(0)
    files = network_files(settings.model_dir)
    recogniser, detector = (
        OpenVinoRunner(files.recogniser, 1),
        Detector(OpenVinoRunner(files.detector, 1), ThreadPoolExecutor(1)),
    )
    faces = tuple(sorted(fonts.rglob("*.[ot]t[fc]")))
    examples = [_drawn_line(recogniser, faces, chance) for _ in range(lines)]
    for sheet in latin_sheets:
        canvas = Canvas(open_image(sheet, settings.max_pixels).grey(6000))
        for strip in detector.find(canvas):
            features = scripts.with_surroundings(frames_of(recogniser, canvas, strip)[1])
            examples.append((features, np.full(len(features), Script.LATIN)))
    inputs, answers = (np.concatenate(column) for column in zip(*examples, strict=True))
    probe = MLPClassifier([64], alpha=0.02, batch_size=256, max_iter=12, random_state=0).fit(inputs, answers)
    (hidden, output), (hidden_bias, output_bias) = probe.coefs_, probe.intercepts_
    np.savez(scripts.WEIGHTS, hidden=hidden, hidden_bias=hidden_bias, output=output, output_bias=output_bias)


def _drawn_line(recogniser: Runner, faces: tuple[Path, ...], chance: random.Random) -> tuple[Tensor, Tensor]:
    """The features of a made-up line, and the script at each frame."""
    image, x, columns = Image.new("L", (4000, 100), 255), 8.0, np.zeros(4000, int)
    for script, text, face in _phrases(faces, chance):
        font = ImageFont.truetype(face, 36)
        ImageDraw.Draw(image).text((x, 64), text, 0, font, anchor="ls", stroke_width=chance.random() < 0.1)
        columns[int(x) :] = script
        x += font.getlength(text) + 14
    grey, columns = np.asarray(image)[:, : int(x)], columns[: int(x)]
    if chance.random() < 0.15:  # lines are tried upside down too
        grey, columns = grey[::-1, ::-1], columns[::-1]
    inked = np.flatnonzero(grey.min(axis=1) < 128)
    scale, height = chance.choice((0.22, 0.3, 0.4, 0.6, 1, 1)), max(int(np.ptp(inked)), 24) * chance.uniform(1.2, 1.7)
    strip = Strip(len(columns) / 2 * scale, inked[[0, -1]].mean() * scale, len(columns) * scale, height * scale, 0)
    features = frames_of(recogniser, Canvas(_worn(grey, scale, chance)), strip)[1]
    return scripts.with_surroundings(features), columns[np.linspace(0, len(columns) - 1, len(features)).astype(int)]


def _phrases(faces: tuple[Path, ...], chance: random.Random) -> Iterator[tuple[Script, str, Path]]:
    main = chance.choices(list(Script), (3, 1, 5))[0]
    language, capitals = chance.choice(_LANGUAGES[main].split()), chance.random() < 0.25
    parts = [(main, " ".join(chance.sample(_vocabulary(language), chance.randint(1, 2)))[:28], language)]
    if chance.random() < 0.3:
        parts.append((Script.LATIN, chance.choice(_vocabulary("en"))[:16], "en"))
    if chance.random() < 0.3:
        number = chance.choice(("{}", "No. {}", "{1}.VII.19{1}", "{1}°{1}'N", "{} m", "({})"))
        parts.append((Script.LATIN, number.format(chance.randrange(9999), chance.randrange(10, 31)), "en"))
    chance.shuffle(parts)
    for script, text, language in parts:
        yield script, text.upper() if capitals else text, chance.choice(_faces_for(language, faces))


@cache
def _vocabulary(language: str) -> Sequence[str]:
    locale = babel.Locale.parse(language)
    names = {*locale.territories.values(), *locale.languages.values(), *locale.currencies.values()}
    latin = language in _LANGUAGES[Script.LATIN].split()
    return sorted(name for name in names if latin or not re.search("[A-Za-z0-9]", name))


@cache
def _faces_for(language: str, faces: tuple[Path, ...]) -> list[Path]:
    common = [letter for letter, _ in Counter(filter(str.isalpha, "".join(_vocabulary(language)))).most_common(20)]

    def covers(font: ImageFont.FreeTypeFont) -> bool:
        return all(bytes(font.getmask(letter)) not in (bytes(font.getmask("\U0010fffd")), b"") for letter in common)

    return [face for face in faces if covers(ImageFont.truetype(face, 12))]


def _worn(grey: Tensor, scale: float, chance: random.Random) -> Tensor:
    """Wobbled like handwriting or a typewriter, blurred, shrunk, speckled and compressed."""
    noise = np.random.default_rng(chance.getrandbits(32))
    wobble = noise.normal(0, chance.choice((0, 0.6, 1.6)), (6, grey.shape[1] // 16 + 2, 2))
    y, x = (np.indices(grey.shape) + np.moveaxis(cv2.resize(wobble, grey.shape[::-1]), 2, 0)).astype(np.float32)
    grey = cv2.remap(np.ascontiguousarray(grey), x, y, cv2.INTER_LINEAR, borderValue=255)
    grey = cv2.GaussianBlur(grey, (0, 0), chance.uniform(0.3, 1.4))
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    grey = (40 + 0.7 * grey + noise.normal(0, chance.uniform(0, 7), grey.shape)).clip(0, 255).astype(np.uint8)
    return np.asarray(
        cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(50, 95)])[1], 0)
    )


if __name__ == "__main__":
    app()

"""Words that make a specimen a type, or a cultivated plant."""

import re

from vasculum.text import fold

_TYPE = re.compile(
    r"\b((?:iso|para)?(?:holo|lecto|neo|syn|epi|topo|co|clono)?)[- ]?t[yi]p(?:e|us|o|um|(?<=o...))\b"
    r"(?! (?:local|de veg|de suelo|de solo|of (?:veg|soil|hab|forest)))"
)
_NO_TYPE = re.compile(r"\b(?:not|non|kein|photo\w*|foto\w*|near|cf|compared with|matches)\b[\w\s.-]{0,8}$")
_CULTIVATED = re.compile(
    r"\b(?:cultivated|cultivation|cult\.|cult$|cultivad[ao]s?|cultivee?s?|cult[aou]m?|coltivat[aoe]|kultiviert|kult\.|"
    r"(?:an)?gepflanzt|gekweekt|aangeplant|odlad|planterad|dyrket|plantet|viljelty|planted|plantad[ao]s?|"
    r"e[mn] cultivo|en culture|in kultur|grown (?:in|at|from)|raised from seed|greenhouse|glasshouse|"
    r"in hort[oi]s?|ex horto|garden origin)(?!\w)"
)
_GARDEN = re.compile(
    r"\b(?:botanic(?:al)? gardens?|arboret(?:um|o)|jardi[nm] botani\w+|botanische[rn]? garten|"
    r"orto botanico|hort(?:us|o|\.) bot\w*|botanis[ka]+ (?:hage|have|tradgard)\w*|"
    r"in (?:a|the|my|his|her|private) garden|im garten|en (?:el |un )?jardin)(?!\w)"
)
_LAND = re.compile(
    r"\s?(?:fields?|land|ground|areas?|soils?|plots?|slopes?|terraces?|valley|forest|pines?|woods?|crops?|de\b|with\b|"
    r"and (?:waste|fallow))"
)
_LAND_BEFORE = re.compile(
    r"\b(?:campos?|terrenos?|areas?|tierras?|champs?|terres?|terrains?|zonas?|edge of|of|old|among|under) $"
)
_WILD = re.compile(
    r"\b(?:escap\w+|weeds?|wild|naturali[sz]\w+|spontan\w+|subspontan\w+|espontane\w+|verwildert|forvill\w+|forvild\w+|"
    r"maleza|adventi\w+|not (?:cult|plant)\w+|uncultivated|nativ[ae])\b"
)
_BESIDE = re.compile(
    r"\b(?:near|of|from|behind|outside|to|cerca del?|pres du|proximo ao|prope|bei[m]?)\b[\w\s.']{0,25}$"
)


def type_status(text: str, bare_word_counts: bool) -> tuple[str, int, int] | None:
    """The kind of type, and where it is written. A bare "type" is a common word, so it needs other support."""
    plain = fold(text)
    for found in _TYPE.finditer(plain):
        if (found[1] or bare_word_counts) and not _NO_TYPE.search(plain[max(0, found.start() - 25) : found.start()]):
            return f"{found[1]}type", found.start(), found.end()
    return None


def is_cultivated(text: str) -> bool:
    """Whether the words say that the plant was grown, and not just that it grew on cultivated land."""
    plain = " ".join(fold(text).split())
    return any(
        not _LAND.match(plain, found.end())
        and not _LAND_BEFORE.search(plain[max(0, found.start() - 15) : found.start()])
        and not _WILD.search(plain[max(0, found.start() - 25) : found.end()])
        for found in _CULTIVATED.finditer(plain)
    )


def is_in_garden(place: str, notes: str) -> bool:
    """Whether the place of collection is a garden, with nothing to say that the plant grew wild there."""
    plain = " ".join(fold(place).split())
    garden = _GARDEN.search(plain)
    if not garden or _BESIDE.search(plain[max(0, garden.start() - 40) : garden.start()].replace("grounds of", "")):
        return False
    return not _WILD.search(f"{plain} {fold(notes)}")

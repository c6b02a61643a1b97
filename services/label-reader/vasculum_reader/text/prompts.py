"""A printed "Det." or "Locality" says more of the words after it than the tagger's guess does."""

from collections.abc import Sequence

from vasculum_reader.text.tagger import Floats
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.tokens import Gap, Token

_WORDS = {
    Tag.COLLECTOR: """leg legit coll collector collectors colector coletor collecteur sammler sbíral sebral zebrał
        собр собрал""",
    Tag.DETERMINER: "det dét determined determinavit determinador identified určil oznaczył опр определил",
    Tag.LOCALITY: "locality localidad localidade localité località lokalitet lokalita fundort vindplaats",
}
_PROMPTS = {word: tag for tag, words in _WORDS.items() for word in words.split()}
_JOINS = ("&", "and", "et", "y", "e", "/", "+")
_SURELY_A_PROMPT = [float(tag == Tag.PROMPT) for tag in Tag]
_PEOPLE = [Tag.COLLECTOR, Tag.DETERMINER]
_NOT_A_PLACE = [Tag.OTHER, Tag.HEADING, Tag.TAXON, Tag.AUTHOR, Tag.REMARK, *_PEOPLE]


def follow_prompts(tags: Floats, tokens: Sequence[Token]) -> None:
    """Shifts the probabilities of what follows a prompt on its row towards the prompt's field."""
    prompts = [(n, _PROMPTS[word]) for n, token in enumerate(tokens) if (word := token.text.lower()) in _PROMPTS]
    for (at, field), (limit, _) in zip(prompts, [*prompts[1:], (len(tokens), Tag.OTHER)], strict=False):
        if field == Tag.LOCALITY:
            _place_after(tags, tokens, at, limit)
        elif not (at and tokens[at - 1].text.lower() in _JOINS):  # "Leg. et det." leaves it to the tagger
            _people_after(tags, tokens, at, limit, field)


def _people_after(tags: Floats, tokens: Sequence[Token], at: int, limit: int, role: Tag) -> None:
    named = False
    for n in range(at + 1, limit):
        token = tokens[n]
        if token.gap >= (Gap.WIDE if named else Gap.ROW) or token.text.isdigit():
            return
        as_person = tags[n, _PEOPLE].sum()
        named = named or (len(token.text) > 2 and as_person > 0.5)
        tags[n, _PEOPLE] = 0
        tags[n, role] = as_person
        if named:
            tags[at] = _SURELY_A_PROMPT


def _place_after(tags: Floats, tokens: Sequence[Token], at: int, limit: int) -> None:
    if tokens[at].gap < Gap.WIDE or tokens[at].text.islower():
        return
    tags[at] = _SURELY_A_PROMPT
    for n in range(at + 1, limit):
        if tokens[n].gap >= Gap.ROW or (tokens[n].text.isalpha() and tags[n, Tag.PROMPT] > 0.8):
            return
        if tokens[n].text.isalnum():
            tags[n, Tag.LOCALITY] += tags[n, _NOT_A_PLACE].sum() / 2
            tags[n, _NOT_A_PLACE] /= 2

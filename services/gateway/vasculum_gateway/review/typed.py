"""Dates and countries as a person types them, in the form that Darwin Core asks for."""

from vasculum.api.specimens import Corrections
from vasculum.errors import BadInput
from vasculum.facts import USUAL_COUNTRY_NAMES
from vasculum.text import plain_words
from vasculum_gateway.agreement import iso_country
from vasculum_gateway.imports.cells import iso_date
from vasculum_gateway.records import checked_corrections

_BEYOND_ISO = ("XK", "XZ", "ZZ")  # Kosovo, the high seas and "unknown", as GBIF has them


def understood(typed: Corrections) -> Corrections:
    """What could mean two things is refused, since nobody checks a person's correction again."""
    values = checked_corrections(typed)
    for term in ("eventDate", "dateIdentified"):
        if text := values.get(term):
            values[term], cause = iso_date(str(text), None)
            if cause:
                raise BadInput(f"{term}: {str(text)[:60]!r} {cause}. Write it as 1934-04-17, 1934-04 or 1934.")
    if text := str(values.get("countryCode") or ""):
        named = USUAL_COUNTRY_NAMES.get(" ".join(plain_words(text)), iso_country(text))
        if not (code := text.upper() if text.upper() in _BEYOND_ISO else named):
            raise BadInput(f"countryCode: {text[:60]!r} is not the English name of one country. Give its code, as NO.")
        values["countryCode"] = code
        if len(text) > 3:
            values.setdefault("country", text.title() if text.islower() else text)
    return values

"""Dates as collectors write them. What the writing leaves open is left out, never guessed."""

import calendar
import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, TypeAlias

from vasculum.darwin_core import Record

DateOrder: TypeAlias = Literal["day-first", "month-first"]
Doubt: TypeAlias = Literal["century", "order", "unread"]

FIRST_YEAR = 1500
_FIRST_SHORT_YEAR = 1700
_LONGEST_DATE = 200

# An abbreviation belongs to the first language whose month it begins.
_MONTHS_BY_LANGUAGE = """
january february march april may june july august september october november december
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro
janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre
januar februar marz april mai juni juli august september oktober november dezember
janner feber maerz apr mey iuni iuli agto setiembre obre nbre desember
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
januari februari maart april mei juni juli augustus september oktober november december
jany feby marts apl maj jne jly augusti septbr octbr novbr decbr
jaenner febry mrt aprl my jn jl ag spt oktbr nvbr dcbr
jann febr mrz aprilie majo iunie iulie augt septr octr novr decr
janr fbr mrts apl mai juni juli aug sepbr okbr nobr desbr
januarius februarius martius aprilis maius junius julius augustus septembris octobris novembris decembris
januario februario martio aprili majus junii julii augusto septembri octobri novembri decembri
januarii februarii martii aprilo maji iunio iulio agost septemb octob novemb decemb
ianuarii febrer mch abr maii juny juliol ago setembre octubro novembre desembre
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesakuuta heinakuuta elokuuta syyskuuta lokakuuta marraskuuta \
joulukuuta
stycznia lutego marca kwietnia maja czerwca lipca sierpnia wrzesnia pazdziernika listopada grudnia
ledna unora brezna dubna kvetna cervna cervence srpna zari rijna listopadu prosince
ocak subat mart nisan mayıs haziran temmuz agustos eylul ekim kasım aralık
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
январь февраль март апрель маи июнь июль август сентябрь октябрь ноябрь декабрь
"""
# Known only in full, as their beginnings are other words: "det" is no December.
_WHOLE_MONTHS = """
leden unor brezen duben kveten cerven cervenec srpen zari rijen listopad prosinec
styczen luty marzec kwiecien maj czerwiec lipiec sierpien wrzesien pazdziernik listopad grudzien
januara februara marec aprila maja juna jula augusta septembra oktobra novembra decembra
januar februar marcius aprilis majus junius julius augusztus szeptember oktober november december
jaanuar veebruar marts aprill mai juuni juuli august september oktoober november detsember
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
gener febrer maret april maig junij julij agustus setembre octubre nopember desember
"""
MONTHS: dict[str, int] = {}
for _language in _MONTHS_BY_LANGUAGE.strip().splitlines():
    for _number, _name in enumerate(_language.split(), 1):
        for _length in range(min(3, len(_name)), len(_name) + 1):
            MONTHS.setdefault(_name[:_length], _number)
for _language in _WHOLE_MONTHS.strip().splitlines():
    MONTHS |= {_name: _number for _number, _name in enumerate(_language.split(), 1)}
del MONTHS["jui"], MONTHS["cer"], MONTHS["cerv"], MONTHS["cerve"], MONTHS["jane"]  # June, or another month
ROMAN_MONTHS = {name: n for n, name in enumerate("i ii iii iv v vi vii viii ix x xi xii".split(), 1)}  # noqa: SIM905

_FILLERS = re.compile(
    r"st|nd|rd|th|d|er|re|ere|o|a|e|y|m|r|g|г|t|te|ten|de|del|do|da|di|du|of|the|le|el|il|den|am|im|on|in|en|em|die|"
    r"dne|dnia|anno|ano|mense|to|and|et|bis|und|au|al|till?|og|och|tot|ate|from|vom|thru|through|date|"
    r"[年月日]"
)
_NOT_A_DATE = re.compile(r"\b(?:before|after|pre|post|ante|antes|avant|apres|vor|nach|since|until)\b|[<>]|\d0'?s\b")
_WITHIN_YEAR = re.compile(r"^(1[89]) (\d\d?) ?/ ?(\d\d?|[ivx]{1,4}) (\d\d)\W*$")
"""The old Nordic and German 18 3/7 94, with day and month between the halves of the year."""
_TIME = re.compile(r"(?:t|\s)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d|\s?[ap]m)?(?![:\d])")

# What a date is made of (a Number of one or two digits, a Month, a Year), and what each part then means: day, month
# and year, in capitals for the end of a range. `a` and `b` are a day and a month in an order yet to be settled.
_FORMS = dict(
    form.split(":")
    for form in """
    Y:y MY:my YM:ym NY:my YN:ym NM:dm MN:md M:m NN:my NMY:dmy MNY:mdy YMN:ymd NNY:aby YNN:ymd NMN:dmy MNN:mdy NNN:aby
    YY:yY MMY:mMy MMN:mMy MYMY:myMY NNMY:dDmy NNMN:dDmy MNNY:mdDy MNNN:mdDy YMNN:ymdD NNNY:dDmy NNNN:dDmy YNNN:ymdD
    NMNMY:dmDMy NMNMN:dmDMy MNMNY:mdMDy MNMNN:mdMDy NNNNY:abABy YNNNN:ymdMD YMNMN:ymdMD YNYN:ymYM NYNY:myMY YNM:ydm
    NMYNMY:dmyDMY MNYMNY:mdyMDY NNYNNY:abyABY YNNYNN:ymdYMD YMNYMN:ymdYMD NMNNMN:dmyDMY NNNMY:d_Dmy
    MMMY:m_My MNNNY:md_Dy
    """.split()  # noqa: SIM905
)


class Day(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None

    @property
    def iso(self) -> str | None:
        return "-".join(f"{part:02}" for part in self if part) if self.year else None


@dataclass(frozen=True)
class WrittenDate:
    start: Day
    end: Day
    doubts: tuple[Doubt, ...] = ()
    order: DateOrder | None = None
    """The order of a numeric day and month, where their values alone prove it."""

    @property
    def iso(self) -> str | None:
        return self.start.iso if self.start.iso == self.end.iso else f"{self.start.iso}/{self.end.iso}"

    def terms(self) -> Record:
        """eventDate, with the year, month and day that the whole of it shares."""
        terms: Record = {"eventDate": self.iso} if self.iso else {}
        for term, first, last in zip(Day._fields, self.start, self.end, strict=True):
            if first != last:
                break
            if first:
                terms[term] = first
        return terms


def parse_date(
    text: str, order: DateOrder | None = None, earliest_year: int | None = None, latest_year: int | None = None
) -> WrittenDate | None:
    """A date or a range, whole or partial, or None. The years given settle a century; they reject no full year."""
    parts = _parts(text) if len(text) <= _LONGEST_DATE else []
    form = "".join(kind for kind, _ in parts)
    numbers = [number for _, number in parts]
    roles = _FORMS.get(form)
    if form == "MN" and (numbers[1] > 31 or re.search(r"['’`]\d", text)):
        roles = "my"
    elif form == "NMN" and numbers[0] > 31:
        roles = "ymd"
    elif form == "YN" and numbers[1] == (numbers[0] + 1) % 100 and numbers[1] <= 12:
        roles = None  # 1909-10 is a month or two years
    elif form == "YN" and numbers[1] > max(12, numbers[0] % 100):
        roles, numbers[1] = "yY", numbers[0] // 100 * 100 + numbers[1]
    elif (form == "NN" and numbers[1] <= 31) or (form in ("NNNY", "NNNN") and not _opens_with_day_range(text)):
        roles = None
    years = range(earliest_year or _FIRST_SHORT_YEAR, (latest_year or date.today().year) + 1)
    if roles and (found := _resolve(dict(zip(roles, numbers, strict=True)), order, years)):
        return found
    if form.count("Y") == 1 and "W" in form or form == "YN":  # noqa: RUF021
        year = Day(numbers[form.index("Y")])
        return WrittenDate(year, year, ("unread",))
    return None


def _parts(text: str) -> list[tuple[str, int]]:
    """Each number and word with its kind. W is a word that no date holds, X a number that none does."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    if _NOT_A_DATE.search(plain):
        return []
    plain = _TIME.sub(" ", plain)
    plain = re.sub(r"\b(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", plain)
    plain = _WITHIN_YEAR.sub(r"\1\4-\3-\2", plain)
    plain = re.sub(r"(?<![\d.])([12])\.([089]\d\d)\b", r"\1\2", plain)
    plain = re.sub(
        r"\b([789x]|10)\.?b(?:re?|er|ris)\b", lambda m: {"7": "ix", "8": "x", "9": "xi"}.get(m[1], "xii"), plain
    )
    plain = re.sub(r"^(\d{4}(?:-\d\d)??)(?:-00)+$", r"\1", plain.strip())  # how catalogues write a partial date
    parts: list[tuple[str, int]] = []
    for word in re.findall(r"[0-9]+|[^\W\d_]+", plain):
        if word.isdigit():
            number = int(word)
            if len(word) == 3 and number >= 800 and len(parts) == 2:  # 8/7/934
                number += 1000
            kind = "N" if len(word) <= 2 else "Y" if FIRST_YEAR <= number <= date.today().year else "X"
            parts.append((kind, number))
        elif month := MONTHS.get(word) or ROMAN_MONTHS.get(word):
            parts.append(("M", month))
        elif not _FILLERS.fullmatch(word):
            parts.append(("W", 0))
    return parts


def _opens_with_day_range(text: str) -> bool:
    return bool(re.match(r"\D*\d\d?\.?\s?[-–—&+,]\s?\d\d?\s?[./]", text))


def _resolve(parts: dict[str, int], order: DateOrder | None, years: range) -> WrittenDate | None:
    doubts: list[Doubt] = []
    for role in "yY":
        if parts.get(role, 100) < 100:
            fitting = [year for year in years if year % 100 == parts[role]]
            parts[role] = fitting[0] if len(fitting) == 1 else 0
    if parts.get("y") == 0 or parts.get("Y") == 0:
        doubts.append("century")
        parts["y"] = parts["Y"] = 0
    if "a" not in parts:
        return WrittenDate(*span, tuple(doubts)) if (span := _span(parts)) else None

    meanings: dict[DateOrder, str] = {"day-first": "dmDM", "month-first": "mdMD"}
    possible = {
        name: span
        for name, roles in meanings.items()
        if (span := _span({role.translate(str.maketrans("abAB", roles)): n for role, n in parts.items()}))
    }
    if not possible:
        return None
    if len(possible) == 1:
        ((proven, span),) = possible.items()
        return WrittenDate(*span, tuple(doubts), proven)
    if order or possible["day-first"] == possible["month-first"]:
        return WrittenDate(*possible[order or "day-first"], tuple(doubts))
    start, end = possible["day-first"]
    return WrittenDate(Day(start.year), Day(end.year), (*doubts, "order"))


def _span(parts: dict[str, int]) -> tuple[Day, Day] | None:
    if any(parts.get(role) == 0 for role in "mdMD"):
        return None
    start = Day(*(parts.get(role) or None for role in "ymd"))
    end = Day(*(parts.get(role.upper(), parts.get(role)) or None for role in "ymd"))
    if start.year and "Y" not in parts and (start.month or 0) >= 10 and (end.month or 12) <= 3:  # over the new year
        start = start._replace(year=start.year - 1)
    in_order = [part or 0 for part in start] <= [part or 0 for part in end]
    return (start, end) if in_order and _exists(start) and _exists(end) else None


def _exists(day: Day) -> bool:
    month = day.month or 1
    return month <= 12 and (day.day or 1) <= calendar.monthrange(day.year or 2000, month)[1]

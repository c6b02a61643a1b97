"""Times that a request may give."""

from datetime import datetime

from pydantic import AfterValidator


def _in_range(moment: datetime) -> datetime:
    """At the ends of Python's calendar, a time cannot be turned into UTC."""
    if not 1 < moment.year < 9999:
        return moment.replace(year=min(max(moment.year, 2), 9998))
    return moment


COMPARABLE = AfterValidator(_in_range)

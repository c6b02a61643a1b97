"""What a search may be narrowed by."""

from typing import Self

from pydantic import BaseModel, Field, field_validator, model_validator

from vasculum.facts import date_span


class Filters(BaseModel, extra="forbid"):
    """Every filter given must hold. Case and accents are ignored."""

    family: str | None = None
    genus: str | None = None
    species: str | None = Field(None, description="A binomial; authors and lower ranks are ignored.")
    country: str | None = Field(None, description="A name or an ISO 3166 code.")
    collector: str | None = Field(None, description="Words that must all occur among the collectors' names.")
    date_from: str | None = Field(None, description="YYYY, YYYY-MM or YYYY-MM-DD.")
    date_to: str | None = Field(None, description="YYYY, YYYY-MM or YYYY-MM-DD, included.")
    type_status: str | None = Field(None, description='A kind such as "isotype", or "type" for any kind.')
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    radius_km: float | None = Field(None, gt=0, le=20_040)

    @field_validator(*("family genus species country collector date_from date_to type_status".split()))  # noqa: SIM905
    @classmethod
    def _blank_is_absent(cls, text: str | None) -> str | None:
        return (text or "").strip() or None

    @field_validator("date_from", "date_to")
    @classmethod
    def _is_a_date(cls, text: str | None) -> str | None:
        if text and not date_span(text):
            raise ValueError("write a date as YYYY, YYYY-MM or YYYY-MM-DD")
        return text

    @model_validator(mode="after")
    def _is_a_whole_circle(self) -> Self:
        if len({value is None for value in (self.latitude, self.longitude, self.radius_km)}) > 1:
            raise ValueError("give latitude, longitude and radius_km together")
        return self

    @property
    def probes_locality(self) -> bool:
        """Whether repeating the search with other values would reveal where or when a specimen was collected."""
        return bool(self.date_from or self.date_to or self.radius_km)

"""The Python client of the gateway's API."""

from vasculum.client.curation import CurationCalls
from vasculum.client.ingest import IngestCalls
from vasculum.client.jobs import JobCalls
from vasculum.client.review import ReviewCalls
from vasculum.client.search import SearchCalls
from vasculum.client.specimens import SpecimenCalls


class Client(IngestCalls, SpecimenCalls, SearchCalls, CurationCalls, ReviewCalls, JobCalls):
    """Raises the exceptions of `vasculum.errors`, with the gateway's message."""

import uuid

import pytest

from tests.exchange.support import Web
from vasculum import Client


@pytest.fixture
def web():
    with Web() as running:
        yield running


@pytest.fixture
def client(stack):
    return stack.client


@pytest.fixture(scope="session")
def visitor(stack):
    """A client with a read-only key."""
    return Client(stack.url, stack.new_key("visitor", "read"))


@pytest.fixture
def other(stack):
    """A second empty collection."""
    return stack.client.put_collection(f"d{uuid.uuid4().hex[:8]}").name

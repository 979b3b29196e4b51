import pytest
from browsing import session, viewer


@pytest.fixture(scope="module")
def url():
    # The one engine that compiles nothing, whatever the rule.
    with viewer("--engine", "general") as address:
        yield address


@pytest.fixture
def client(url):
    with session(url) as found:
        yield found

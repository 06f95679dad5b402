import pytest
from playwright.sync_api import expect

from tests import serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving.Server(tmp_path_factory.mktemp("home"), "sprinkler") as running:
        yield running


@pytest.fixture
def page(browser, server):
    """A new visitor. No test may end in a script error, a traceback or a request to another host."""
    page, faults = serving.visitor(browser, "about:blank"), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith((server.url, "data:", "blob:")) or faults.append(sent.url))
    page.goto(server.url)
    expect(serving.node(page, "Rain")).to_be_visible()
    yield page
    assert not faults
    assert not page.get_by_test_id("stException").count()
    page.context.close()

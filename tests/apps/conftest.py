"""Loading Streamlit's scripts costs more than most tests do, so they share one tab, and so its caches."""

import pytest
from playwright.sync_api import expect

from tests import serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving.Server(tmp_path_factory.mktemp("home"), "sprinkler") as running:
        yield running


@pytest.fixture(scope="session")
def spare_port(server):
    """For a test's own server. The tab caches scripts by address."""
    return serving.free_port()


@pytest.fixture(scope="session")
def shared_tab(browser):
    tab = serving.visitor(browser, "about:blank", reduced_motion="reduce")
    tab.context.set_default_timeout(20_000)
    return tab


@pytest.fixture
def tab(shared_tab):
    """A blank tab that no server knows."""
    context, size = shared_tab.context, shared_tab.viewport_size
    yield shared_tab
    for other in context.pages[1:]:
        other.close()
    if shared_tab.url.startswith("http"):
        shared_tab.evaluate("localStorage.clear()")
    shared_tab.goto("about:blank")
    shared_tab.set_viewport_size(size)
    context.clear_cookies()


@pytest.fixture
def page(tab, server):
    """A new visitor. No test may end in a script error, a traceback or a request to another host."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda sent: sent.url.startswith((server.url, "data:", "blob:")) or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(server.url)
    expect(serving.node(tab, "Rain")).to_be_visible()
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
    assert not tab.get_by_test_id("stException").count()

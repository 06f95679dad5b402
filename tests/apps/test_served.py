"""Who can reach the app, and what outlasts it."""

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from beliefnet.formats.examples import shipped
from tests.serving import Server, node, open_example, press, settle, state

STREAMLIT_RUN = ("streamlit", "run", str(shipped("apps") / "beliefnet_app.py"), "--server.port={port}")


def addresses(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {each.laddr.ip for each in connections} | {each.raddr.ip for each in connections if each.raddr}


def test_it_listens_on_loopback_only(server):
    assert addresses(server) == {"127.0.0.1"}


def test_streamlit_run_is_as_safe(tab, spare_port, tmp_path):
    with Server(tmp_path, port=spare_port, command=STREAMLIT_RUN) as server:
        tab.goto(server.url)
        expect(state(tab, "Rain", "yes")).to_contain_text("20.0%")
        assert addresses(server) == {"127.0.0.1"}


def test_another_local_page_cannot_connect(server):
    stream = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with connect(stream, origin=server.url, proxy=None) as own:
        assert own.response.status_code == 101
    with pytest.raises(InvalidStatus):
        connect(stream, origin=f"http://127.0.0.1:{server.port + 1}", proxy=None)


def test_each_browser_has_its_own_work_and_finds_it_again(page, server):
    press(page, "Build")
    page.get_by_label("New node").fill("Dew")
    page.keyboard.press("Enter")
    settle(page)
    open_example(page, "faculty")
    state(page, "Faculty", "yes").click()
    expect(state(page, "Smart", "yes")).to_contain_text("52.6%")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    page.reload()
    expect(node(page, "Rain")).to_be_visible()
    press(page, "Open")
    expect(page.get_by_text("An example")).to_be_visible()
    settle(page)
    expect(page.get_by_text("Your earlier work")).to_be_hidden()
    page.context.add_cookies(cookies)
    page.goto(server.url)
    expect(state(page, "Smart", "yes")).to_contain_text("52.6%")
    press(page, "Open")
    press(page, "Go on with it")
    expect(node(page, "Dew")).to_contain_text("rows to fill")


def test_a_port_in_use_is_named(server, run):
    code, _, errors = run("app", "--port", server.port)
    assert (code, f"port {server.port}" in errors) == (1, True)

"""Who can reach the app, and what outlasts it."""

import sys

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from beliefnet import workshop
from beliefnet.formats.examples import shipped
from tests.serving import Server, go_to, node, open_example, press, settle, state, visitor

STREAMLIT_RUN = ("streamlit", "run", str(shipped("apps") / "beliefnet_app.py"), "--server.port={port}")


def addresses(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {each.laddr.ip for each in connections} | {each.raddr.ip for each in connections if each.raddr}


def test_it_listens_on_loopback_only(server):
    assert addresses(server) == {"127.0.0.1"}


def test_streamlit_run_is_as_safe(browser, tmp_path):
    with Server(tmp_path, command=STREAMLIT_RUN) as server:
        expect(state(visitor(browser, server.url), "Rain", "yes")).to_contain_text("20.0%")
        assert addresses(server) == {"127.0.0.1"}


def test_another_local_page_cannot_connect(server):
    stream = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with connect(stream, origin=server.url, proxy=None) as own:
        assert own.response.status_code == 101
    with pytest.raises(InvalidStatus):
        connect(stream, origin=f"http://127.0.0.1:{server.port + 1}", proxy=None)


def test_each_browser_has_its_own_work(page, browser, server):
    open_example(page, "faculty")
    state(page, "Faculty", "yes").click()
    other = visitor(browser, server.url)
    state(other, "WetGrass", "yes").click()
    expect(state(other, "Sprinkler", "yes")).to_contain_text("33.1%")
    expect(state(page, "Smart", "yes")).to_contain_text("52.6%")
    press(other, "Open")
    expect(other.get_by_text("An example")).to_be_visible()
    settle(other)
    expect(other.get_by_text("Your earlier work")).to_be_hidden()


def test_work_survives_a_reload_and_a_restart(browser, tmp_path):
    with Server(tmp_path, "sprinkler") as server:
        page = visitor(browser, server.url)
        state(page, "WetGrass", "yes").click()
        press(page, "Build")
        page.get_by_label("New node").fill("Dew")
        page.keyboard.press("Enter")
        settle(page)
        page.reload()
        expect(node(page, "Dew")).to_contain_text("rows to fill")
        press(page, "Explore")
        settle(page)
    state(page, "Rain", "yes").click()  # while no server runs
    with server:
        expect(state(page, "Sprinkler", "yes")).to_contain_text("10.8%", timeout=60_000)
        page.goto(server.url)
        expect(state(page, "Sprinkler", "yes")).to_contain_text("10.8%")
    with Server(tmp_path, "faculty") as server:
        page.goto(server.url)
        expect(node(page, "Smart")).to_be_visible()
        press(page, "Open")
        press(page, "Go on with it")
        expect(node(page, "Dew")).to_be_visible()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")
def test_a_room_gets_the_instructors_network_and_seed(browser, tmp_path):
    with Server(tmp_path, "faculty", "--host", "127.0.0.2", "--seed", "3", host="127.0.0.2") as server:
        page = visitor(browser, server.url)
        expect(node(page, "Smart")).to_be_visible()
        go_to(page, "Workshop")
        expect(page.get_by_text(workshop.exercises(["1"], seed=3)[0].paragraphs[0])).to_be_visible()


def test_a_port_in_use_is_named(server, run):
    code, _, errors = run("app", "--port", server.port)
    assert (code, f"port {server.port}" in errors) == (1, True)

"""The app as `beliefnet app` really serves it, in a browser."""

import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect

from beliefnet.formats.examples import shipped


@pytest.fixture(scope="module")
def server():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "beliefnet", "app", "faculty", "--port", str(port), "--no-browser"]
    with subprocess.Popen(command) as process:
        for _ in range(600):
            if listening := [c.laddr for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]:
                break
            time.sleep(0.1)
        yield listening
        process.kill()


def test_it_listens_on_loopback_only(server):
    assert [address.ip for address in server] == ["127.0.0.1"]


def test_an_upload_opens_and_nothing_leaves_the_computer(server, browser):
    page, home, requests = browser.new_page(), f"http://127.0.0.1:{server[0].port}", []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(home)
    expect(page.get_by_text("Odds of Smart = yes")).to_be_visible(timeout=60_000)
    page.locator("input[type=file]").set_input_files(shipped("networks") / "oil_wildcatter.toml")
    expect(page.get_by_text("Seeing Seismic is worth 12.5")).to_be_visible(timeout=30_000)
    assert all(url.startswith((home, "data:", "blob:")) for url in requests)

"""The room as it is served: its guards, and its pages in a browser."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import uuid

import pytest
from playwright.sync_api import expect

from tests.hosting import Client, Host
from tests.serving import download, press

PHONE = {"viewport": {"width": 340, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("room"), "base_rates") as host:
        yield host


def test_only_the_instructors_key_steers_or_sees_guesses(host):
    for client in (Client(host.port, "a"), Client(host.port, "a", key=host.key[:-1])):
        for path in ("state", "result", "setup", "network", "export/guesses.csv"):
            assert "needs the instructor's link" in client.request(f"/instructor/{path}")["error"]
        for path in ("steer", "network", "open", "hand-in"):
            client.request(f"/instructor/{path}", {"command": "finish"})
            assert client.response.status == 403
    assert host.key.encode() not in Client(host.port).request("/instructor")
    assert not Client(host.port, key=host.key).request("/instructor/state")["finished"]


def test_each_browser_gets_a_cookie_of_its_own_and_other_sites_are_kept_out(host):
    cookies = []
    for client in (Client(host.port), Client(host.port)):
        client.request("/")
        cookies += client.response.headers.get_all("set-cookie")
    assert len(set(cookies)) == len(cookies) == 2
    assert "Allow cookies" in client.request("/state")["error"]
    assert Client(host.port, "a").request("/guess", {}, Origin="http://elsewhere.example") == b"Forbidden"


def test_bad_and_hasty_requests_are_refused(host):
    instructor, hasty = Client(host.port, key=host.key), Client(host.port, "hasty")
    question = instructor.steer("pick", poll=instructor.request("/instructor/state")["first"])["question"]
    assert "cannot read" in Client(host.port, "a").request("/guess", {"round": "1"})["error"]
    assert "cannot read" in instructor.request("/instructor/steer", [1])["error"]
    Client.guess(long := Client(host.port, "a"), "1" * 20_000, question)
    assert long.response.status == 413
    replies = [hasty.guess(f"{number}%", question) for number in range(1, 22)]
    assert ["error" in reply for reply in replies] == [False] * 20 + [True]
    assert Client(host.port, "a").guess("5%", question)["question"]["guess"] == "5%"


def test_a_room_has_one_server(host, run, monkeypatch):
    monkeypatch.setenv("BELIEFNET_HOME", host.environment["BELIEFNET_HOME"])
    port = Host("").port
    assert "is being served already" in run("workshop", "host", "--host=127.0.0.1", f"--port={port}")[2]


def test_a_room_outlives_a_reload_a_lost_connection_and_a_restart(browser, tmp_path, request):
    screen, phone = browser.new_context().new_page(), browser.new_context(**PHONE).new_page()
    request.addfinalizer(lambda: (screen.context.close(), phone.context.close()))  # or they would go on polling
    with Host(tmp_path, "base_rates") as host:
        screen.goto(host.link)
        expect(screen.get_by_role("heading", name=f"127.0.0.1:{host.port}")).to_be_visible()
        assert host.key not in screen.url
        phone.goto(host.url)
        press(screen, "Ask the first question")
        phone.get_by_label("Your guess").fill("80")
        press(phone, "Guess")
        expect(phone.get_by_role("alert")).to_contain_text('write "80%"')
        Client(host.port, "other").guess("1:4")
        expect(screen.get_by_text("1 of 2 have answered")).to_be_visible()
    expect(phone.get_by_text("No connection to the room")).to_be_visible()
    press(phone, "per cent")
    press(phone, "Guess")
    expect(phone.get_by_text("Sending 80%")).to_be_visible()
    with host:
        expect(screen.get_by_text("2 of 2 have answered")).to_be_visible()
        phone.reload()
        expect(phone.get_by_text("Your guess is in: 80%")).to_be_visible()
        screen.reload()
        screen.get_by_role("button", name="Reveal the answer").dblclick()
        expect(screen.get_by_role("row", name="Pooled guess")).to_contain_text("50%", timeout=20_000)
        expect(phone.get_by_text("You said 80%, and it is 7.8%")).to_be_visible()
        assert phone.evaluate("document.documentElement.scrollWidth") == 340
        press(screen, "Ask your own")
        screen.get_by_label("The question").fill("<i>Rain</i> tonight?")
        press(screen, "Put it to the room")
        expect(phone.get_by_role("heading", name="<i>Rain</i> tonight?")).to_be_visible()
        phone.get_by_label("Your guess").fill("3:1")
        press(phone, "Guess")
        expect(screen.get_by_text("1 of 2 have answered")).to_be_visible()
        press(screen, "Close and show the guesses")
        screen.get_by_label("Node").select_option("Rain")
        press(screen, "Pool into the network")
        expect(screen.get_by_role("row", name="Rain = yes")).to_contain_text("20%75%")
        assert download(screen, "Save as CSV").count(b"\n") == 4


@contextlib.contextmanager
def two_computers():
    """Yield the commands that enter two new network namespaces, which are joined to each other and to nothing else."""
    names = [f"beliefnet-{uuid.uuid4().hex[:8]}" for _ in range(2)]
    steps = [f"netns add {name}" for name in names]
    steps += [f"link add wifi netns {names[0]} type veth peer name wifi netns {names[1]}"]
    for number, name in enumerate(names, start=1):
        steps += [f"-n {name} address add 192.168.77.{number}/24 dev wifi"]
        steps += [f"-n {name} link set {device} up" for device in ("wifi", "lo")]
    try:
        for step in steps:
            if not shutil.which("ip") or subprocess.run(["ip", *step.split()]).returncode:
                (pytest.fail if os.environ.get("CI") else pytest.skip)("network namespaces need iproute2 and root")
        yield [("ip", "netns", "exec", name) for name in names]
    finally:
        for name in names if shutil.which("ip") else ():
            subprocess.run(["ip", "netns", "delete", name])


FROM_A_PHONE = """
import sys
from playwright.sync_api import sync_playwright
from tests import hosting, serving

address, port, key = sys.argv[1:]
instructor = hosting.Client(int(port), key=key, address=address)
with sync_playwright() as playwright:
    phone = serving.visitor(serving.launch(playwright), f"http://{address}:{port}")
    instructor.steer("pace", own=True)
    phone.get_by_label("Your guess").fill("80%")
    serving.press(phone, "Guess")
    print(phone.get_by_text("You said").text_content())
print(instructor.request("/instructor/export/guesses.csv"))
"""


@pytest.mark.usefixtures("browser")
def test_someone_on_another_computer_joins_at_the_printed_address(tmp_path):
    with two_computers() as (laptop, phone), Host(tmp_path, "base_rates", inside=laptop) as host:
        address = re.search(r"Participants join at http://(\S+):", host.printed)[1]
        assert address == "192.168.77.1"
        command = [*phone, sys.executable, "-c", FROM_A_PHONE, address, str(host.port), host.key]
        printed = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, timeout=120).stdout
    assert "You said 80%, and it is 7.8%" in printed
    assert "1,yes,80%,0.8" in printed

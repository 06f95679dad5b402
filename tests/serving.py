"""The app as users start it, and the few gestures that browser tests and benchmarks share."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time

from playwright.sync_api import sync_playwright

APP = "beliefnet", "app", "--no-browser", "--port={port}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`command` is what follows `python -m`; {port} in it stands for the port."""

    def __init__(self, home, *arguments, host="127.0.0.1", port=None, command=APP):
        self.port = port or free_port()
        self.host, self.url = host, f"http://{host}:{self.port}"
        self.command = [sys.executable, "-m", *(part.format(port=self.port) for part in command), *arguments]
        self.environment = {**os.environ, "BELIEFNET_HOME": str(home)}

    def __enter__(self):
        self.process = subprocess.Popen(self.command, env=self.environment, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection((self.host, self.port)):
                return self
            time.sleep(0.02)
        raise RuntimeError("the server did not start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def launch(playwright, *flags):
    return playwright.chromium.launch(executable_path=chromium(), args=["--disable-background-networking", *flags])


def visitor(browser, url, **options):
    page = browser.new_context(viewport={"width": 1440, "height": 900}, **options).new_page()
    page.goto(url)
    return page


def node(page, name):
    return page.locator(f"[data-node={json.dumps(name, ensure_ascii=False)}]")


def state(page, name, of_it):
    return node(page, name).locator(f"[data-state={json.dumps(of_it, ensure_ascii=False)}]")


def settle(page):
    """Wait until every action has arrived and the page is drawn."""
    page.wait_for_timeout(50)
    page.locator('[aria-busy="true"], [data-test-script-state="running"]').first.wait_for(state="detached")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def go_to(page, title):
    page.get_by_role("link", name=title).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def upload(page, name, content, within=None):
    files = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    (within or page).locator("input[type=file]").set_input_files(files)


def open_example(page, name):
    press(page, "Open")
    choose(page, "An example", name)
    page.get_by_role("dialog").wait_for(state="detached")


def open_file(page, name, content):
    press(page, "Open")
    upload(page, name, content, page.get_by_role("dialog"))


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path().read_bytes()


def answer(page, text):
    """Answer a dialogue's prompt, and wait for the reply, which a busy server may not have begun after `settle`."""
    page.get_by_label("Your answer").fill(text)
    shown = 'document.querySelector(".st-key-dialogue")?.textContent'
    asked = page.evaluate(shown)
    page.keyboard.press("Enter")
    page.wait_for_function(f"(asked) => {shown} !== asked", arg=asked)
    settle(page)


if __name__ == "__main__":  # print the first state on the canvas at a URL, to show that an installed app works
    with sync_playwright() as playwright:
        print(visitor(launch(playwright), sys.argv[1]).locator("[data-state]").first.text_content())

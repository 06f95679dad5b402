"""A live room: how soon a guess is answered, and how soon the instructor's page shows it."""

import random
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import heading, row
from tests import serving
from tests.hosting import Client, Host

QUESTIONS = 5
# When each count of answers was first painted, by the clock that Python reads too.
WATCH_COUNT = """() => {
  window.painted = [];
  window.watcher?.disconnect();
  window.watcher = new MutationObserver(() => {
    const count = parseInt(document.querySelector('.count')?.textContent ?? 0);
    requestAnimationFrame(() => setTimeout(() => painted.push([count, Date.now()])));
  });
  watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
}"""
GUESS_AT = """moment => { window.took = new Promise(resolve => setTimeout(() => {
  const start = Date.now();
  const watcher = new MutationObserver(() => {
    if (!document.querySelector('.status').textContent.includes('is in')) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve([start, Date.now() - start])));
  });
  watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
  document.querySelector('input').value = '30%';
  document.querySelector('form').requestSubmit();
}, moment - Date.now())) }"""


def follow(client):
    """Keep a request waiting, as a participant's page does, until the server goes."""
    seen = ""
    try:
        while True:
            seen = (client.request(f"/state?seen={seen}") or {"digest": seen})["digest"]
    except OSError:
        return


def guess_at(client, question, moment):
    time.sleep(max(0, moment / 1000 - time.time()))
    start = 1000 * time.time()
    assert client.guess(f"{random.randint(2, 98)}%", question)["question"]["guess"]
    return start, 1000 * time.time() - start


def trial(browser, people, browsers, seconds):
    """All guess within `seconds`. So many of them are real pages, and the rest make the same requests from Python."""
    with tempfile.TemporaryDirectory() as home, Host(home) as host, ThreadPoolExecutor(people) as threads:
        screen, instructor = serving.visitor(browser, host.link), Client(host.port, key=host.key)
        pages = [serving.visitor(browser, host.url) for _ in range(browsers)]
        clients = [Client(host.port, f"p{number}") for number in range(people - browsers)]
        for number in range(len(clients)):
            threading.Thread(target=follow, args=(Client(host.port, f"p{number}"),), daemon=True).start()
        polls = [poll for group in instructor.request("/instructor/state")["groups"] for poll in group["polls"]]
        answered, shown, revealed = [], [], []
        for poll in polls[:QUESTIONS]:
            question = instructor.steer("pick", poll=poll["poll"])["question"]
            screen.get_by_text(f"0 of {people} have answered", exact=True).wait_for()
            screen.evaluate(WATCH_COUNT)
            for page in pages:
                page.get_by_role("heading", name=question["text"]).wait_for()
            start = 1000 * time.time() + 1000 + 50 * browsers
            moments = [start + 1000 * seconds * random.random() for _ in range(people)]
            for page, moment in zip(pages, moments, strict=False):
                page.evaluate(GUESS_AT, moment)
            guesses = list(threads.map(guess_at, clients, [question] * len(clients), moments[browsers:]))
            screen.get_by_text(f"{people} of {people} have answered").wait_for()
            guesses = sorted([*guesses, *(tuple(page.evaluate("window.took")) for page in pages)])
            screen.wait_for_timeout(100)
            painted = screen.evaluate("painted")
            answered += [took for _, took in guesses]
            shown += [next(at for n, at in painted if n > place) - sent for place, (sent, _) in enumerate(guesses)]
            start = time.perf_counter()
            serving.press(screen, "Reveal the answer")
            screen.get_by_text("The answer is").wait_for()
            revealed.append(1000 * (time.perf_counter() - start))
        figures = [each(times) for times in (answered, shown) for each in (statistics.median, max)]
        memory = psutil.Process(host.process.pid).memory_info().rss / 1e6
        row(people, browsers, seconds, *figures, statistics.median(revealed), memory)
        for page in (screen, *pages):
            page.context.close()


def run():
    random.seed(0)
    times = "answered ms", "at worst", "shown ms", "at worst", "reveal ms"
    heading("people", "real pages", "within s", *times, "server MB")
    with sync_playwright() as playwright:
        browser = serving.launch(playwright)
        for people, browsers, seconds in ((60, 60, 5), (60, 3, 0), (500, 3, 5)):
            trial(browser, people, browsers, seconds)

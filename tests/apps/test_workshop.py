from playwright.sync_api import expect

from beliefnet.formats.files import load_bytes
from tests.serving import answer, choose, download, go_to, press, settle, state, upload


def guess(page, text):
    page.get_by_label("Your guess").fill(text)
    page.keyboard.press("Enter")


def test_an_exercise_is_guessed_explored_and_handed_in(page):
    go_to(page, "Workshop")
    choose(page, "Exercise", "7. The wet grass")
    expect(state(page, "Sprinkler", "yes")).to_contain_text("?")
    guess(page, "10")
    expect(page.get_by_role("alert")).to_contain_text('write "10%"')
    guess(page, "10%")
    press(page, "Next question")
    expect(page.get_by_label("Your guess")).to_be_focused()
    guess(page, "2:1")
    press(page, "I mistyped")
    guess(page, "1:2")
    expect(page.get_by_text("Right. You said 33.3%")).to_be_visible()
    state(page, "Rain", "no").click()
    expect(state(page, "Sprinkler", "yes")).to_contain_text("89.9%")  # 0.0802 against 0.009
    press(page, "Next question")
    expect(page.get_by_text("Question 3 of 3")).to_be_visible()
    page.reload()
    guess(page, "33%")
    expect(page.get_by_text("Perhaps explaining away missed")).to_be_visible()
    page.get_by_text("My calibration").click()
    expect(page.get_by_text("You answered 3: 2 right")).to_be_visible()
    handed_in = download(page, "Download my answers")
    page.get_by_text("The room").click()
    upload(page, "mine.json", handed_in)
    press(page, "Combine them")
    expect(page.get_by_text("The answer is 10.8%. The room: median 33%")).to_be_visible()


def test_a_belief_of_ones_own(page):
    go_to(page, "Workshop")
    page.get_by_text("A belief of my own").click()
    for text in ("<b>x</b> & $a$", "interviews", "1 in 5"):
        answer(page, text)
    press(page, "either")
    for text in ("They *smiled*", "90%", "80%", "They call", "", "80%", "10%", "", ""):
        settle(page)
        answer(page, text)
    page.reload()
    press(page, "yes")
    expect(page.get_by_text("Did you see “They call”?")).to_be_visible()
    settle(page)
    press(page, "have not looked")
    expect(page.get_by_text("They *smiled* = yes. Both sides predict it")).to_be_visible()
    assert load_bytes(download(page, "Download the network"), "x.toml").title == "<b>x</b> & $a$"
    press(page, "Open it on the canvas")
    expect(state(page, "My belief", "true")).to_contain_text("22.0%")  # 1:4 × 9:8

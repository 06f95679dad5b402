import sys

from playwright.sync_api import expect

from beliefnet import workshop
from beliefnet.formats.files import load_bytes
from beliefnet.present.html import render_html
from beliefnet.present.results import document_of
from beliefnet.workshop.answers import Answers
from tests.serving import Server, answer, choose, download, go_to, node, press, settle, state, upload

ROOM_HOST = "127.0.0.1" if sys.platform == "darwin" else "127.0.0.2"  # macOS has one loopback address
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
SCROLLED_SIDEWAYS = """() => [...document.querySelectorAll("body *")]
    .filter((each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
    .filter((each) => getComputedStyle(each).overflowX === "auto")
    .map((each) => each.textContent.slice(0, 80))"""
QUIZ = """title = "Quiz"
story = "A coin."
chance.Heads.table = "%s"
[[question]]
text = "How likely is heads?"
belief = { Heads = "yes" }
"""


def answers_file(typed):
    answers = Answers()
    answers.record(workshop.exercises(["odds_form"])[0], [typed])
    return answers.to_bytes()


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
    expect(state(page, "Sprinkler", "yes")).to_contain_text("33.")
    state(page, "Rain", "no").click()
    expect(state(page, "Sprinkler", "yes")).to_contain_text("89.9%")  # 0.0802 against 0.009
    press(page, "I mistyped")
    guess(page, "1:2")
    expect(page.get_by_text("Right. You said 33.3%")).to_be_visible()
    expect(state(page, "Sprinkler", "yes")).to_contain_text("33.")  # without what was clicked
    press(page, "Next question")
    expect(page.get_by_text("Question 3 of 3")).to_be_visible()
    page.reload()
    guess(page, "33%")
    expect(page.get_by_text("Perhaps explaining away missed")).to_be_visible()
    page.get_by_text("My calibration").click()
    expect(page.get_by_text("You answered 3: 2 right")).to_be_visible()
    handed_in = download(page, "Download my answers")
    press(page, "Start again")
    press(page, "Forget all my guesses")
    expect(page.get_by_text("Guess at some exercises first.")).to_be_visible()
    page.get_by_text("Exercises", exact=True).click()
    choose(page, "Exercise", "7. The wet grass")
    expect(page.get_by_text("Question 1 of 3")).to_be_visible()
    guess(page, "10%")
    expect(page.get_by_text("Right. You said 10%")).to_be_visible()
    page.get_by_text("The room").click()
    upload(page, "mine.json", handed_in)
    expect(page.get_by_text("The answer is 10.8%. The room: median 33%")).to_be_visible()


def test_the_guess_field_takes_the_cursor_only_from_a_finished_field(page):
    go_to(page, "Workshop")
    focused = page.locator("input:focus")
    expect(focused).to_have_accessible_name("Your guess")
    page.get_by_role("combobox", name="Exercise", exact=True).fill("The wet grass")
    page.evaluate('import("/canvas/frame.js").then((frame) => frame.focusField("Your guess", true))')  # a slow page
    expect(focused).to_have_accessible_name("Exercise")
    page.get_by_role("option", name="7. The wet grass", exact=True).click()
    expect(focused).to_have_accessible_name("Your guess")
    settle(page)
    page.get_by_role("spinbutton", name="Seed").fill("3")
    page.keyboard.press("Enter")
    expect(focused).to_have_accessible_name("Your guess")


def test_two_tabs_keep_each_others_guesses(page):
    go_to(page, "Workshop")
    expect(page.get_by_label("Your guess")).to_be_visible()
    other = page.context.new_page()
    other.goto(page.url)
    guess(other, "10%")
    choose(other, "Exercise", "7. The wet grass")
    guess(other, "10%")
    expect(other.get_by_text("Right. You said 10%")).to_be_visible()
    guess(page, "20%")
    expect(page.get_by_text("already answered this. That guess stands, and “20%” was not counted.")).to_be_visible()
    press(page, "I mistyped")
    expect(page.get_by_label("Your guess")).to_be_visible()
    page.get_by_text("My calibration").click()
    expect(page.get_by_text("You answered 1: 1 right")).to_be_visible()


def test_in_a_room_on_a_phone_while_the_folder_changes_and_across_a_restart(browser, tmp_path):
    (folder := tmp_path / "own").mkdir()
    (quiz := folder / "quiz.toml").write_text(QUIZ % "30%")
    options = "--exercises", str(folder), "--host", ROOM_HOST, "--seed", "3"
    page, server = browser.new_context(**PHONE).new_page(), Server(tmp_path, "faculty", *options, host=ROOM_HOST)
    with server:
        page.goto(server.url)
        expect(node(page, "Smart")).to_be_visible()
        page.get_by_test_id("stExpandSidebarButton").tap()
        go_to(page, "Workshop")
        expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
        expect(page.get_by_text(workshop.exercises(["1"], seed=3)[0].paragraphs[0])).to_be_visible()
        choose(page, "Exercise", workshop.exercises(["quiz"], folder=folder)[0].heading)
        expect(page.get_by_text("How likely is heads?")).to_be_visible()
        quiz.write_text(QUIZ % "40%")
        (folder / "unfinished.toml").write_text("title = ")
        guess(page, "30%")
        expect(page.get_by_text("Right. You said 30%")).to_be_visible()
        expect(page.get_by_text("cannot be read, and are left out")).to_be_visible()
        assert str(tmp_path) not in page.content()
        press(page, "Go on with the new version")
        expect(page.get_by_label("Your guess")).to_be_visible()
        for path in folder.iterdir():
            path.unlink()
        guess(page, "40%")
        expect(page.get_by_text("Right. You said 40%")).to_be_visible()
        for count, typed in enumerate(("10%", "20%", "60%"), start=1):
            page.get_by_role("radio", name="The room").tap()
            upload(page, "my_answers.json", answers_file(typed))
            expect(page.get_by_role("button", name="Remove", exact=True)).to_have_count(count)
            settle(page)
            assert not page.evaluate(SCROLLED_SIDEWAYS)
            if count == 2:
                page.get_by_text("My calibration").tap()
                expect(page.get_by_text("Download my answers")).to_be_visible()
        page.goto("about:blank")
    with server:
        page.goto(f"{server.url}/workshop")
        expect(page.get_by_text("median 20%")).to_be_visible()
        press(page, "Remove")
        expect(page.get_by_text("median 40%")).to_be_visible()
    page.context.close()


def test_every_working_fits_a_phone_with_no_style_sheet(browser):
    exercises, answers = workshop.exercises(), Answers()
    for each in exercises:
        answers.record(each, [question.choices[0] if question.choices else "0.3" for question in each.questions])
    results = workshop.calibration(answers.marks(exercises)), workshop.combine({"mine": answers.to_bytes()})
    documents = [*map(document_of, results), *(question.working() for each in exercises for question in each.questions)]
    with browser.new_context(viewport=PHONE["viewport"]) as context:
        page = context.new_page()
        page.set_content(f'<body style="margin:16px;font:16px sans-serif">{"".join(map(render_html, documents))}')
        assert not page.evaluate(SCROLLED_SIDEWAYS)


def test_a_belief_of_ones_own(page):
    go_to(page, "Workshop")
    page.get_by_text("A belief of my own").click()
    for text in ("<b>x</b> & $a$", "interviews", "1 in five"):
        answer(page, text)
    expect(page.get_by_role("alert")).to_contain_text("not a number")
    expect(page.get_by_label("Your answer")).to_have_value("1 in five")
    answer(page, "1 in 5")
    press(page, "either")
    for text in ("They *smiled*", "90%", "80%"):
        answer(page, text)
    page.keyboard.press("Enter")  # a second press, which must not say that there are no more signs
    expect(page.get_by_label("Your answer")).to_be_focused()
    for text in ("They call", "", "80%", "10%", "", ""):
        answer(page, text)
    page.reload()
    press(page, "yes")
    expect(page.get_by_text("Did you see “They call”?")).to_be_visible()
    settle(page)
    press(page, "have not looked")
    expect(page.get_by_text("They *smiled* = yes. Both sides predict it")).to_be_visible()
    expect(page.get_by_role("button", name="Download")).to_have_count(1)
    saved = download(page, "Download the network")
    assert load_bytes(saved, "x.toml").title == "<b>x</b> & $a$"
    assert b"[0.8, 0.2]" in saved
    press(page, "Open it on the canvas")
    expect(state(page, "My belief", "true")).to_contain_text("22.0%")  # 1:4 × 9:8
    opened = page.url
    go_to(page, "Workshop")
    press(page, "Open it on the canvas")
    expect(state(page, "My belief", "true")).to_be_visible()
    expect(page).to_have_url(opened)

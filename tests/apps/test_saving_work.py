"""Tabs, restarts, deletions and undo: no work is lost or changed without a word."""

import re

from playwright.sync_api import expect

from tests.serving import Server, go_to, node, open_example, open_file, press, settle, state

WITH_A_SUBMODEL = b"""<smile version="1.0" id="N"><nodes><cpt id="A"><state id="yes"/><state id="no"/>
<probabilities>0.5 0.5</probabilities></cpt></nodes><extensions><genie version="1.0" app="GeNIe" name="Sub0">
<submodel id="Inner"><name>Inner</name></submodel></genie></extensions></smile>"""


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def start_new(page):
    before = page.url
    press(page, "New")
    page.wait_for_url(lambda url: url != before)


def save_scenario(page, name):
    page.get_by_label("A name for that evidence").fill(name)
    page.get_by_role("button", name="Save as a scenario").dblclick()
    expect(page.get_by_text(f"Saved the scenario “{name}”.")).to_be_visible()
    settle(page)


def test_each_tab_keeps_its_network_and_its_unsaved_edits_through_a_restart(tab, spare_port, tmp_path):
    first = tab
    with Server(tmp_path, "sprinkler", port=spare_port) as server:
        first.goto(server.url)
        expect(node(first, "Rain")).to_be_visible()
        address = first.url
        second = another_tab(first, server.url)
        open_example(second, "faculty")
        expect(node(second, "Smart")).to_be_visible()
        press(second, "Build")
        settle(second)
        node(second, "Smart").click()
        expect(second.get_by_label("Name", exact=True)).to_have_value("Smart")
    node(second, "Faculty").click()
    expect(second.get_by_text("Faculty cannot be shown until the server answers.")).to_be_visible()
    expect(second.get_by_label("Name", exact=True)).to_have_count(0)
    state(first, "WetGrass", "yes").click()
    state(first, "Rain", "yes").click()
    expect(first.get_by_text("2 changes are unsaved")).to_be_visible()
    expect(first.get_by_text("The beliefnet server is not answering")).to_be_visible()
    first.goto("about:blank")
    with server:
        first.goto(address)
        expect(state(first, "Sprinkler", "yes")).to_contain_text("10.8%")
        expect(second.get_by_label("Name", exact=True)).to_have_value("Faculty", timeout=60_000)
        expect(second.get_by_text(re.compile("unsaved|internet"))).to_have_count(0)
        assert first.evaluate("Object.keys(localStorage).filter(key => key.startsWith('unsaved'))") == []


def test_a_second_tab_follows_the_first_until_each_starts_its_own(page):
    address = page.url
    other = another_tab(page, address)
    expect(node(other, "Rain")).to_be_visible()
    state(page, "WetGrass", "yes").click()
    expect(state(other, "Sprinkler", "yes")).to_contain_text("33.1%")
    go_to(other, "Scenarios")
    expect(other).to_have_url(address.replace("/?", "/scenarios?"))
    expect(other.get_by_text("On the canvas now: WetGrass = yes.")).to_be_visible()
    state(page, "Rain", "yes").click()
    expect(other.get_by_text("On the canvas now: WetGrass = yes and Rain = yes.")).to_be_visible()
    save_scenario(other, "Both")
    press(page, "Undo")
    expect(page.get_by_text("Undid saving the scenario “Both”.")).to_be_visible()
    start_new(page)
    start_new(other)
    expect(other.get_by_label("New node")).to_be_visible()
    assert page.url != other.url
    page.go_back()
    expect(state(page, "Sprinkler", "yes")).to_contain_text("10.8%")


def test_scenarios_are_not_lost_or_hidden(page):
    page.set_viewport_size({"width": 1366, "height": 650})
    state(page, "WetGrass", "yes").click()
    settle(page)
    go_to(page, "Scenarios")
    for name in ("First", "The newest, which has a rather long name"):
        save_scenario(page, name)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_role("columnheader").nth(4)).to_have_text(name)
    page.get_by_role("button", name="Delete it").dblclick(delay=60)
    expect(page.get_by_text(f"Deleted the scenario “{name}”.")).to_be_visible()
    settle(page)
    expect(page.get_by_role("columnheader", name="First")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("columnheader", name=name)).to_be_visible()
    go_to(page, "Network")
    open_example(page, "sprinkler")
    expect(page.get_by_text("This is your own copy of sprinkler")).to_be_visible()
    press(page, "Build")
    node(page, "WetGrass").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("WetGrass")
    press(page, "Delete node")
    expect(page.get_by_text(f"“First” and “{name}” lost the finding on WetGrass")).to_be_visible()
    press(page, "Open a fresh copy")
    expect(node(page, "WetGrass")).to_be_visible()


def test_a_double_click_deletes_one_network_and_undo_restores_it(page):
    open_file(page, "Asia.xdsl", WITH_A_SUBMODEL)
    expect(page.get_by_text("Submodels were flattened")).to_be_visible()
    press(page, "Dismiss")
    expect(page.get_by_text("Submodels were flattened")).to_be_hidden()
    start_new(page)
    press(page, "Open")
    earlier = page.get_by_role("combobox", name="Your earlier work")
    expect(earlier).to_have_value(re.compile(r"Asia \(1 node, "))
    page.get_by_role("button", name="Delete it").dblclick(delay=60)
    expect(page.get_by_text("Deleted Asia (1 node, ")).to_be_visible()
    settle(page)
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(earlier).to_have_value(re.compile("Asia"))
    earlier.click()
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(2)

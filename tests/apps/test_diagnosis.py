import re

from playwright.sync_api import expect

from tests.serving import open_example, press, settle


def test_a_case_is_worked_from_the_panel_by_keyboard(page):
    open_example(page, "car_trouble")
    faults, findings = page.locator("[data-fault]"), page.locator("[data-finding]")
    expect(faults).to_have_count(8)
    page.get_by_label("Add a finding").fill("start no")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“start no” was not entered")
    page.get_by_label("Add a finding").fill("")
    for count, typed in enumerate(["car will not start", "gaugeempty yes", "dim y"], start=1):
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        expect(findings).to_have_count(count)
    page.keyboard.type("charging lamp")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(faults.first).to_have_attribute("data-fault", "Alternator")
    expect(faults.first).to_contain_text("▲")
    expect(page.locator(".summary")).to_contain_text("The belief that the alternator has failed rises")

    page.get_by_role("button", name="The battery is dead or worn", exact=True).press("Enter")
    expect(page.locator(".summary")).to_contain_text("the battery is dead or worn rises from 10% to 16.4%")
    expect(page.locator(".sentences li").last).to_contain_text("explains away")

    tests = page.get_by_role("list", name="Tests")
    tests.get_by_label("TerminalCheck = shiny").press("Enter")
    expect(findings).to_have_count(5)
    for key in ("Enter", "ArrowDown"):  # a second Enter must not run the next test
        page.keyboard.press(key)
    expect(tests.get_by_role("button").first).to_be_focused()
    expect(findings).to_have_count(5)
    tests.get_by_role("button").first.dblclick(delay=150)
    settle(page)
    expect(findings).to_have_count(6)
    page.get_by_label("Take back The terminals look shiny").press("Enter")
    expect(findings).to_have_count(5)


def test_a_large_network_lists_causes_until_faults_are_marked_and_is_checked_against_pgmpy(page):
    open_example(page, "alarm")
    page.get_by_label("Add a finding").fill("cvp high")
    page.keyboard.press("Enter")
    expect(page.locator("[data-fault=HYPOVOLEMIA]")).to_contain_text("77.7%")
    page.get_by_label("What to enter").select_option("fault")
    page.get_by_label("Mark a fault").press_sequentially("lvfailure true\nhypov t\n")
    expect(page.locator("[data-fault]")).to_have_text([re.compile("HYPOVOLEMIA"), re.compile("LVFAILURE")])
    press(page, "Check against pgmpy")
    expect(page.get_by_text("pgmpy gives the same beliefs, to nine decimal places, in all 37 nodes.")).to_be_visible()

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import beliefnet as bn
from beliefnet.formats.files import load_bytes, to_bytes
from tests import enumeration
from tests.apps.gestures import click_state
from tests.serving import answer, choose, download, go_to, open_example, open_file, press, settle, state, upload


def test_an_analyst_opens_70_nodes_and_leaves_with_a_plan_and_a_report(page):
    open_file(page, "liver.xdsl", to_bytes(bn.load("hepar2"), "liver.xdsl"))
    click_state(page, "jaundice", "present")
    settle(page)
    go_to(page, "Decisions")
    choose(page, "Hypothesis", "Cirrhosis")
    for test, cost in (("edge", "2"), ("spleen", "1"), ("inr", "lots")):
        page.get_by_label(f"Cost of {test}", exact=True).fill(cost)
        page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The cost of inr must be a number")
    page.get_by_label("Budget for tests").fill("1")
    page.get_by_role("tab", name="Plan").click()
    settle(page)
    press(page, "Find the best plan")
    expect(page.get_by_text("First test spleen (cost 1)")).to_be_visible()
    expect(page.get_by_alt_text("Drawing")).to_be_visible()
    page.get_by_role("tab", name="Report").click()
    press(page, "Write the report")
    report = download(page, "Download the report").decode()
    assert "Check “spleen”. It tells most for its cost" in report
    assert "Known: “jaundice” is present." in report


def test_costs_change_the_best_set(page):
    open_example(page, "oil_wildcatter")
    go_to(page, "Decisions")
    page.get_by_role("tab", name="Best set").click()
    press(page, "Find the best set")
    expect(page.get_by_text("It is worth 12.5 and costs 10, for a net gain of 2.5.")).to_be_visible()
    page.get_by_label("Cost of Seismic").fill("14")
    page.keyboard.press("Enter")
    expect(page.get_by_text("net gain of 2.5")).to_be_hidden()
    page.get_by_label("Cost of Seismic").fill("13")
    go_to(page, "Network")
    expect(page.get_by_text("worth 12.5, costs 13")).to_be_visible()
    go_to(page, "Decisions")
    page.get_by_role("tab", name="Best set").click()
    press(page, "Find the best set")
    expect(page.get_by_text("Run no test.")).to_be_visible()
    for tab, button, expected in (
        ("Thresholds", "Find the thresholds", "test Seismic first"),
        ("Tornado", "Draw the tornado", "P(Oil = dry)"),
    ):
        page.get_by_role("tab", name=tab).click()
        press(page, button)
        expect(page.get_by_role("cell", name=expected).first).to_be_visible()


def test_scenarios_stand_side_by_side_and_are_saved_with_the_network(page):
    state(page, "WetGrass", "yes").click()
    settle(page)
    go_to(page, "Scenarios")
    page.get_by_label("A name for that evidence").fill("Just wet")
    press(page, "Save as a scenario")
    row = page.get_by_role("row").filter(has_text="Sprinkler")
    expect(row.get_by_role("cell")).to_have_text(["Sprinkler", "yes", "33.1%", "", "33.1%", "", "10.8%", ""])
    press(page, "Download")
    page.get_by_text("GeNIe (.xdsl)").click()
    settle(page)
    assert dict(load_bytes(download(page, "Save the file"), "x.xdsl").scenarios["Just wet"]) == {"WetGrass": "yes"}


def test_cases_are_predicted_and_learnt_from_with_any_counts(page):
    go_to(page, "Cases")
    upload(page, "lawns.csv", b"My lawns\n\nrain;wetgrass\nYes;yes\nyes;no\nyes;\n")
    expect(page.get_by_text("lawns.csv has 3 cases.")).to_be_visible()
    press(page, "Predict")
    found = pd.read_csv(io.BytesIO(download(page, "Download as .csv")))["Rain=yes"]
    evidence = [{"WetGrass": "yes"}, {"WetGrass": "no"}, {}]
    assert list(found) == pytest.approx([enumeration.belief(bn.load("sprinkler"), "Rain", e)[0] for e in evidence])
    page.reload()
    press(page, "Use it again")
    page.get_by_role("tab", name="Learn the tables").click()
    press(page, "Learn")
    press(page, "Use this in my network")
    expect(page.get_by_text("The network has the new numbers")).to_be_visible()
    go_to(page, "Network")
    expect(state(page, "Rain", "yes")).to_contain_text("24.5%")  # (3 + 50 × 0.2) / (3 + 50)

    go_to(page, "Cases")
    upload(page, "tally.csv", b"Rain,NumCases,N\nyes,30,5\nno,20,2\n")
    expect(page.get_by_text("tally.csv has 50 cases in 2 rows.")).to_be_visible()
    page.get_by_role("combobox", name="Counts").click()
    page.get_by_role("option", name="N", exact=True).click()
    expect(page.get_by_text("tally.csv has 7 cases in 2 rows.")).to_be_visible()
    page.get_by_role("tab", name="Learn the tables").click()
    press(page, "Learn")
    expect(page.get_by_text("Learned from 7 cases.")).to_be_visible()


def test_each_kind_of_judgement_goes_into_the_network(page):
    def use_it():
        settle(page)
        press(page, "Use this in my network")
        expect(page.get_by_text("It is in the network.")).to_be_visible()

    go_to(page, "Judgement")
    choose(page, "What to find", "A probability, and how firmly you hold it")
    expect(page.get_by_text("How likely is it?")).to_be_visible()
    expect(page.get_by_label("Your answer")).to_have_count(1)
    answer(page, "30%")
    answer(page, "lots")
    expect(page.get_by_role("alert")).to_contain_text("not a number")
    page.reload()
    answer(page, "20")
    press(page, "yes")
    use_it()
    page.get_by_text("Pool", exact=True).click()
    page.get_by_label("One expert's judgement on each line").fill("60%\n4:1")
    press(page, "Pool them")
    choose(page, "Node", "Sprinkler")
    use_it()
    page.get_by_text("Threshold", exact=True).click()
    upload(page, "soil.csv", b"damp,rained\n1,no\n2,no\n3,no\n4,yes\n")
    press(page, "Find the best cut")
    expect(page.get_by_text("Act when the marker is above 3.")).to_be_visible()
    page.get_by_label("A name for the new test node").fill("Probe")
    page.keyboard.press("Enter")
    use_it()
    go_to(page, "Network")
    expect(state(page, "Rain", "yes")).to_contain_text("30.0%")
    expect(state(page, "Sprinkler", "yes")).to_contain_text("70.0%")
    expect(state(page, "Probe", "positive")).to_contain_text(re.compile(r"31\.[23]%"))  # 0.3 × 1.5/2 + 0.7 × 0.5/4

import re
from xml.etree import ElementTree

from playwright.sync_api import expect

import beliefnet as bn
from beliefnet.formats.files import load_bytes
from tests.serving import download, go_to, node, open_example, open_file, press, settle, state

AWKWARD = '<b>x</b> & "é" $a$ *y* :smile:'


def add_node(page, name):
    page.get_by_label("New node").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name", exact=True)).to_have_value(name)


def type_into(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_newcomer_builds_the_sprinkler_and_sees_explaining_away(page):
    press(page, "New")
    for name, chance in (("Rain", "1:4"), ("Sprinkler", "10%")):
        add_node(page, name)
        type_into(page, f"{name} = yes", chance)
    add_node(page, "WetGrass")
    page.locator('[data-port="Rain"]').drag_to(node(page, "WetGrass"))
    settle(page)
    page.get_by_label("Add a parent").select_option("Sprinkler")
    page.get_by_label("WetGrass = yes if Rain = yes, Sprinkler = yes").click()
    page.keyboard.type("0.9802\n90.1%\n802/1000\n1:99\n")
    press(page, "Try it")
    expect(page.get_by_label("Hypothesis", exact=True)).to_be_visible()
    state(page, "WetGrass", "yes").click()
    expect(state(page, "Sprinkler", "yes")).to_contain_text("33.1%")
    state(page, "Rain", "yes").click()
    expect(state(page, "Sprinkler", "yes")).to_contain_text("10.8%")
    expect(page.get_by_text("Rain = yes is another explanation for WetGrass = yes")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("What to observe next")).to_be_in_viewport(ratio=1)
    page.get_by_label("Take Rain = yes earlier").click()
    expect(page.get_by_text("Rain = yes says nothing about Sprinkler")).to_be_visible()


def test_ten_quick_clicks_all_arrive(page):
    open_example(page, "alarm")
    expect(page.locator("[data-node]")).to_have_count(37)
    chosen = dict(list(bn.sample(bn.load("alarm"), 1, seed=0).iloc[0].items())[:10])
    rows = [state(page, name, of_it).element_handle() for name, of_it in chosen.items()]
    click = "row.dispatchEvent(new MouseEvent('click', {bubbles: true})); await new Promise(r => setTimeout(r, 5))"
    page.evaluate(f"async rows => {{ for (const row of rows) {{ {click} }} }}", rows)
    expect(page.locator("[data-finding] th")).to_have_text(
        [f"{number} {name} = {of_it}" for number, (name, of_it) in enumerate(chosen.items(), start=1)]
    )


def test_typing_outruns_a_slow_connection_and_loses_nothing(page, request):
    def delay_by(milliseconds):
        conditions = {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
        devtools.send("Network.emulateNetworkConditions", conditions)

    devtools = page.context.new_cdp_session(page)
    request.addfinalizer(lambda: (delay_by(0), devtools.detach()))
    delay_by(200)
    press(page, "Build")
    page.get_by_label("New node").press_sequentially("Dew\nFog\n", delay=30)
    expect(page.get_by_label("Name", exact=True)).to_have_value("Fog")
    page.get_by_label("New state").press_sequentially("low\nhigh\n", delay=30)
    expect(page.get_by_label("Fog = high", exact=True)).to_be_visible()
    page.get_by_label("Name", exact=True).fill("Mist")
    page.get_by_label("Fog = yes", exact=True).click()
    page.keyboard.type("1:1:1:1\n", delay=60)
    expect(node(page, "Mist").locator("[data-state]")).to_contain_text(["yes 25", "no 25", "low 25", "high 25"])
    node(page, "WetGrass").click()
    page.get_by_label("Rain = yes alone causes it").fill("50%")
    page.get_by_label("Note").fill("unfinished")
    settle(page)
    delay_by(0)
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("unfinished")
    expect(state(page, "WetGrass", "yes")).to_contain_text("18.0%")  # 1 - 0.99 × 0.9 × 0.92
    press(page, "Delete node")
    settle(page)
    page.keyboard.press("Control+z")
    expect(page.locator("[data-node]")).to_have_count(5)


def test_each_refusal_says_why_and_leaves_the_last_good_state(page):
    open_example(page, "faculty")
    state(page, "Smart", "yes").click()
    state(page, "Faculty", "no").click()
    expect(page.get_by_role("alert")).to_contain_text("rules it out beside “the person is very smart”")
    expect(state(page, "Faculty", "yes")).to_contain_text("100.0%")
    press(page, "Build")
    node(page, "Political").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Political")
    page.get_by_label("Add a parent").select_option("Faculty")
    expect(page.locator("aside").get_by_role("alert")).to_contain_text("cycle")
    type_into(page, "Political = yes", "20")
    expect(page.locator(".grid").get_by_role("alert")).to_contain_text('write "20%"')
    expect(page.get_by_label("Political = yes", exact=True)).to_have_value("20")
    open_file(page, "broken.toml", b"[chance.A]\ntable = [0.5, 0.9]")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("broken.toml: A: the table sums to 1.4")
    expect(state(page, "Political", "yes")).to_contain_text("10.0%")


def test_the_other_kinds_of_evidence_and_doing(page):
    def enter(name, kind):
        node(page, name).locator(".heading").click()
        page.get_by_label("Kind of evidence").select_option(kind)
        return page.get_by_role("dialog", name=name)

    menu = enter("Rain", "likelihood")
    menu.get_by_label("yes").fill("4")
    menu.get_by_label("no").fill("1")
    page.keyboard.press("Enter")
    expect(state(page, "Rain", "yes")).to_contain_text("50.0%")
    enter("WetGrass", "do").get_by_label("yes").check()
    press(page, "Enter")
    expect(page.locator(".arc.cut")).to_have_count(2)
    expect(state(page, "Sprinkler", "yes")).to_contain_text("10.0%")


def test_it_works_by_keyboard(page):
    page.get_by_role("button", name="PNG").focus()
    for key in ("Tab", "ArrowLeft", "Enter"):  # from Rain round to WetGrass
        page.keyboard.press(key)
    expect(state(page, "Sprinkler", "yes")).to_contain_text("33.1%")
    page.keyboard.press("Control+z")
    expect(state(page, "Sprinkler", "yes")).to_contain_text("10.0%")
    page.keyboard.press("Control+Shift+z")
    expect(state(page, "WetGrass", "yes")).to_have_attribute("aria-pressed", "true")


def test_no_arc_passes_behind_a_node_even_after_a_drag(page):
    crossings = """() => [...svg.querySelectorAll('.arc .line')].filter(line => {
      const boxes = [...svg.querySelectorAll('.body')].map(body => body.getBoundingClientRect());
      return Array.from({length: 60}, (_, i) => line.getPointAtLength(line.getTotalLength() * i / 59))
        .map(point => point.matrixTransform(line.getScreenCTM()))
        .some(({x, y}) => boxes.some(box => x > box.left && x < box.right && y > box.top && y < box.bottom));
    }).length"""
    open_example(page, "insurance")
    expect(page.locator("[data-node]")).to_have_count(27)
    place = node(page, "Age").get_attribute("transform")
    node(page, "Age").drag_to(page.get_by_role("application"), target_position={"x": 50, "y": 650})
    settle(page)
    assert node(page, "Age").get_attribute("transform") != place
    assert page.get_by_role("application").evaluate(f"svg => ({crossings})()") == 0
    assert not page.locator("[data-finding]").count()


def test_a_large_network_is_searched_and_shown_by_neighbourhood(page):
    open_example(page, "pigs")
    expect(page.get_by_text("14 of 441 nodes")).to_be_visible()
    last = bn.load("pigs").nodes[-1]
    page.get_by_label("Find a node").fill(last.name)
    page.keyboard.press("Enter")
    for name in (last.name, *last.parents):
        expect(node(page, name)).to_be_in_viewport()


def test_a_name_shows_as_typed_everywhere(page):
    press(page, "Build")
    node(page, "Rain").click()
    type_into(page, "Name", AWKWARD)
    type_into(page, "Phrase for yes", "")
    type_into(page, "Name of the state yes", AWKWARD[:8])
    press(page, "Explore")
    settle(page)
    state(page, "WetGrass", "yes").click()
    expect(page.locator(".sentences")).to_contain_text(f"{AWKWARD} = <b>x</b>")
    picture = ElementTree.fromstring(download(page, "SVG"))
    assert {AWKWARD, "71.8%"} <= {each.text for each in picture.iter()}
    assert download(page, "PNG").startswith(b"\x89PNG")
    press(page, "Download")
    assert AWKWARD in load_bytes(download(page, "Save the file"), "saved.toml")
    page.keyboard.press("Escape")
    go_to(page, "Scenarios")
    expect(page.get_by_role("cell", name=AWKWARD, exact=True)).to_be_visible()
    go_to(page, "Decisions")
    expect(page.get_by_role("combobox", name="Hypothesis")).to_have_value(AWKWARD)
    press(page, "Copy as Python")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(re.escape(AWKWARD)))

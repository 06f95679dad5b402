import beliefnet as bn
from beliefnet import workshop
from beliefnet.workshop.exercise_flow import ExerciseStep
from beliefnet.workspace import actions, graph_panel, panels
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.work import Work


def nodes_after(example, *clicks, concealed=False):
    history = EditHistory(Work.on(bn.load(example)))
    for click in clicks:
        history.change(actions.toggle, *click)
    return {node["name"]: node for node in graph_panel.graph(history.work, concealed=concealed, ranked=True)["nodes"]}


def test_nothing_has_moved_before_a_finding():
    assert not any("change" in node for node in nodes_after("sprinkler").values())


def test_a_change_is_from_the_last_finding_and_not_from_the_prior():
    nodes = nodes_after("sprinkler", ("WetGrass", "yes"), ("Rain", "yes"))
    sprinkler = nodes["Sprinkler"]
    assert (sprinkler["gist"], sprinkler["change"]) == (("yes", "10.8%"), -0.223)
    assert [(row["moved"], row["earlier"]) for row in sprinkler["rows"]] == [(-1, "33.1%"), (1, "66.9%")]
    assert nodes["Rain"]["gist"] == ("= yes", "")
    assert "change" not in nodes["Rain"]


def test_a_fault_is_summed_over_its_fault_states():
    battery = nodes_after("car_trouble", ("WontStart", "yes"))["Battery"]
    assert (battery["fault"], battery["gist"], battery["change"]) == (True, ("dead or worn", "25.4%"), 0.154)


def test_a_concealed_graph_gives_no_belief_away():
    rain = nodes_after("sprinkler", ("WetGrass", "yes"), concealed=True)["Rain"]
    assert not {"gist", "change"} & rain.keys()
    assert not any("moved" in row for row in rain["rows"])


CAB = """title = "Cab"
story = "A cab."
chance.Blue.table = "15%"
chance.Seen = { parents = ["Blue"], table.yes = 0.8, table.no = 0.2 }
chance.Again = { parents = ["Blue"], table.yes = 0.8, table.no = 0.2 }
decision.Name.options = ["blue", "green"]
utility.Gain = { formula = "100 if (Blue == 'yes') == (Name == 'blue') else -100" }
question = [
    { text = "Blue?", belief = { Blue = "yes" }, given = { Seen = "yes" } },
    { text = "Again?", belief = { Again = "yes" }, given = { Seen = "yes" } },
    { text = "Which?", choice = "Name", given = { Seen = "yes" } },
]
"""


def test_an_exercises_canvas_holds_back_what_later_questions_ask(tmp_path):
    (tmp_path / "cab.toml").write_text(CAB)
    (cab,) = workshop.exercises(["cab"], folder=tmp_path)

    def figures(*guesses):
        history = EditHistory(Work.on(cab.network, {"Seen": "yes"}))
        nodes = panels.canvas(history, withheld=ExerciseStep(cab, guesses).withheld(cab.questions[0].given, {}))[
            "nodes"
        ]
        return [node["rows"][0]["figure"] for node in nodes if node["name"] != "Seen"]

    assert figures("80%") == ["41.4%", "?", "", "?"]  # 12 in 29
    assert figures("80%", "50%") == ["41.4%", "44.8%", "", "?"]
    assert figures("80%", "50%", "blue") == ["41.4%", "44.8%", "-17.241", "17.241"]


def test_a_lagged_arc_is_laid_out_like_any_other_unless_it_closes_a_cycle():
    copied = [[1, 0], [0, 1]]
    nodes = [bn.Chance("Work", table=0.5), bn.Chance("Wear", parents=["Work[t-1]"], table=copied, first=0.5)]
    places = Work.on(bn.Network([bn.TimeSlices(2, nodes)])).places
    assert places["Work"][1] < places["Wear"][1]
    nodes[0] = bn.Chance("Work", parents=["Wear"], table=copied)
    places = Work.on(bn.Network([bn.TimeSlices(2, nodes)])).places
    assert places["Work"][1] > places["Wear"][1]


def test_a_later_questions_evidence_is_known_among_other_findings():
    (exercise,) = workshop.exercises(["16"])
    first, _, third, *_ = exercise.questions
    step = ExerciseStep(exercise, ("50%",))
    for given in {**first.given, **third.given}, {"Hint": bn.RuledOut("no")}, {"Hint": bn.SetBelief(1)}:
        assert step.withheld(given, {}) == step.withheld(given, {"Echo": "yes"}) == {third.node}
    assert step.withheld({}, third.given) == {third.node}


def test_a_click_that_enters_a_later_questions_evidence_does_not_answer_it():
    (exercise,) = workshop.exercises(["17"])
    step, history = ExerciseStep(exercise, ("50%",)), EditHistory(Work.on(exercise.network, {"Squawking": "yes"}))
    assert not step.withheld(history.work.inference.evidence, {})
    history.change(actions.toggle, "Thunder", "yes")
    assert step.withheld(history.work.inference.evidence, {}) == {"Fox"}
    for _ in range(2):  # and once it is withdrawn again
        withheld = step.withheld(history.work.inference.evidence, {})
        assert "14.9%" not in str(panels.canvas(history, ranked=False, withheld=withheld))
        assert "14.9%" in str(panels.canvas(history))
        history.change(actions.toggle, "Thunder", "yes")

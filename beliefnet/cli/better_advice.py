"""The lines with which `decide`, `voi` and `plan` point to one another, where another has better advice."""

from typing import TYPE_CHECKING, Any

import typer

from beliefnet.cli import options as o
from beliefnet.cli.verbs import Request
from beliefnet.model.errors import BeliefNetError
from beliefnet.present.document import say_number

if TYPE_CHECKING:
    from beliefnet.analysis.test_selection.plans import Plan
    from beliefnet.analysis.value_of_information.ranking import Ranking

MOST_CELLS = 20_000  # of a plan that is worked out only to point to it: nine tests with two results each
UNWEIGHED = "`beliefnet plan` weighs the tests together, and may do better."


def show_after(request: Request, *lines: str) -> None:
    """Print the unit and some pointers under an answer, unless that is JSON."""
    unit = f"Amounts are in {request.network.unit}." if request.network.unit.strip() else ""
    if not request.as_json and (said := list(filter(None, [unit, *lines]))):
        typer.echo()
        o.show_document(list(said))


def _pointer_to_plan(request: Request, asked: dict[str, Any], net_so_far: float, **options: Any) -> str:
    """Say how the best plan begins, if it gains more than has been advised so far."""
    if not (request.network.costs or options.get("costs")):
        return ""
    # The planners load only for a network with tests.
    from beliefnet.analysis.evidence.deciding_over_time import with_costs_at_every_step
    from beliefnet.analysis.evidence.query import Query
    from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
    from beliefnet.analysis.test_selection.points import RunTest
    from beliefnet.analysis.test_selection.problems import DecisionProblem

    try:
        network, options["costs"] = with_costs_at_every_step(request.network, options.get("costs"))
        problem = DecisionProblem(Query(network, **asked), **options)
        if problem.cells > MOST_CELLS and not problem.offer.is_over_time:
            return UNWEIGHED
        check_tails(problem.solver)
        plan = problem.plan()
    except BeliefNetError:
        return ""
    if (plan.net or 0.0) <= max(0.0, net_so_far) * (1 + 1e-9):
        return ""
    start = plan.start
    first = f", starting with {start.test}" if isinstance(start, RunTest) and start.test in plan.tests else ""
    return f"A plan of tests does better, with a net gain of {say_number(plan.net)}{first}. See `beliefnet plan`."


def after_deciding(request: Request, asked: dict[str, Any], risk: Any) -> str:
    pointer = _pointer_to_plan(request, asked, 0.0, risk=risk)
    return f"This runs no test. {pointer}" if pointer else ""


def after_ranking(request: Request, asked: dict[str, Any], ranking: "Ranking", **options: Any) -> str:
    if options["candidates"]:  # as the ranking did, take for tests only those that have a cost
        options["candidates"] = [each.name for each in (*ranking.tests, *ranking.later)]
    best_net = max((each.net or 0.0 for each in (*ranking.tests, *ranking.later)), default=0.0)
    return _pointer_to_plan(request, asked, best_net, **options)


def after_planning(request: Request, plan: "Plan", budget: float | None) -> list[str]:
    lines = [] if budget is None else [f"This is within a budget of {say_number(budget)} on every branch."]
    if budget is not None and any(
        finding.node in request.network.costs for finding in request.network.findings(request.evidence)
    ):
        lines.append("The budget is for further tests: what is already seen is not counted.")
    lines += [] if plan.tests else ["`beliefnet decide` compares the options, and lists the outcomes."]
    if request.network.parameters.uncertain:
        lines.append("`beliefnet voi` also values research into the uncertain parameters.")
    return lines

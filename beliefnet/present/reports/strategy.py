"""A plan as a tree, in a client's words."""

import math
import textwrap
from collections.abc import Iterator, Mapping

import numpy as np

from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.test_selection.plans import Plan
from beliefnet.analysis.test_selection.points import Choose, Point, RunTest, Stop
from beliefnet.analysis.test_selection.steps import PlanStep, is_observation, step_at
from beliefnet.model.names import listing
from beliefnet.model.odds import shares_of, uncertain
from beliefnet.present.document import Document, Item
from beliefnet.present.image_files import Picture
from beliefnet.present.plan_boxes import Box, Branch, policy_in_place_of_tree, shown_plan
from beliefnet.present.plan_drawing import draw_boxes
from beliefnet.present.reports.amounts import say_chance
from beliefnet.present.reports.long_plans import ClientWording
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words, capital
from beliefnet.present.views.decisions import policy_table
from beliefnet.present.views.policies import policy_in_words

MOST_DRAWN_ENDS, MOST_DRAWN_LEVELS = 10, 3  # a larger drawing would be too small to read on paper
MOST_BRANCHES_IN_BRIEF, MOST_SIGHTS_IN_BRIEF = 4, 6
MOST_PAYOFFS_READ = 10_000  # of one table, to see whether an amount is certain
LINE_OF_A_BOX, LINE_OF_A_BRANCH = 24, 30  # characters

Sight = tuple[tuple[tuple[str, list[str]], ...], Box]  # nodes with the results seen, and what follows


def cost_at(point: Point) -> float:
    return point.cost if isinstance(point, RunTest) else 0.0


def _less(amount: float, other: float) -> float:
    return amount - other if abs(amount - other) > 1e-12 * abs(other) else 0.0


class PlanInWords:
    """`last` is the decision that is made at the plan's stops, or the node that it is to find out about."""

    def __init__(self, plan: Plan, last: str, words: Words) -> None:
        self.plan, self.last, self.words, self.shown = plan, last, words, shown_plan(plan)
        self.root = root = self.shown.boxes()
        self._paid, self._levels, boxes = {root: 0.0}, {root: 1}, [root]
        self._settled: dict[Box, dict[str, str]] = {root: {}}
        for box in boxes:
            box.branches.sort(key=lambda branch: len(branch.results))  # so that "otherwise" can stand for the most
            for results, _, then in box.branches:
                own = {step_at(box.points[0], last).node: results[0]} if len(results) == 1 else {}
                self._settled[then] = self._settled[box] | own
                self._paid[then], self._levels[then] = self._paid[box] + cost_at(box.points[0]), self._levels[box] + 1
                boxes.append(then)

    def action(self, point: Point) -> str:
        step = step_at(point, self.last)
        if isinstance(point, RunTest) and point.is_observed_anyway:
            return f"wait to see {self.words.question(step.node)}"
        if isinstance(point, Stop) and self.plan.unit == "bits":
            return f"stop: most likely {self.words.clause(step.node, [str(step.option)])}"
        return self.words.step(step)

    def _is_certain(self, settled: Mapping[str, str]) -> bool:
        """Say whether these states and the evidence leave each payoff only one value."""
        query, network = self.words.query, self.words.query.network
        if query.is_averaged or self.words.network.slices or self.words.is_uncertain(self.plan.tests):
            return False
        known = {each.variable: each.state for each in (*query.findings, *query.done) if each.kind == "state"}
        known |= {network.index[node]: network[node].states.index(state) for node, state in settled.items()}
        for utility in network.utilities:
            if math.prod(len(network.nodes[parent].states) for parent in network.parents[utility]) > MOST_PAYOFFS_READ:
                return False
            there = tuple(known.get(parent, slice(None)) for parent in network.parents[utility])
            if np.ptp(network.table(network.nodes[utility].name)[there]):
                return False
        return True

    def worth(self, stops: list[Stop], paid: float, settled: Mapping[str, str]) -> str:
        """Say what some ends of the plan are worth, once so much is paid and these are seen or chosen."""
        shares, say = shares_of(stop.probability for stop in stops), self.words.amounts.worth
        if self.plan.unit == "bits":
            belief = sum(share * stop.worth for share, stop in zip(shares, stops, strict=True))
            return say_chance(1.0 if all(stop.worth == 1 for stop in stops) else uncertain(belief))
        worths = [_less(stop.worth, paid) for stop in stops]
        if self.plan.measure == "certain equivalent":  # these cannot be averaged
            return "as good as a sure " + " to ".join(dict.fromkeys(map(say, (min(worths), max(worths)))))
        gains, losses = (sum(s * max(side * w, 0) for s, w in zip(shares, worths, strict=True)) for side in (1, -1))
        chosen = {} if stops[0].choose is None else {self.last: stops[0].choose}
        return (
            f"{say(_less(gains, losses))} {'for certain' if self._is_certain({**settled, **chosen}) else 'on average'}"
        )

    def _result(self, box: Box) -> str:
        stops = [point for point in box.points if isinstance(point, Stop)]
        return self.worth(stops, self._paid[box], self._settled[box]) if stops else ""

    def _cost(self, box: Box) -> str:
        point = box.points[0]
        return self.words.cost(point.cost, point.test) if isinstance(point, RunTest) and point.cost else ""

    def _run(self, box: Box, *, with_cost: bool = True) -> tuple[str, Box]:
        """Say what to do up to the next branching, and return the box there."""
        actions = [self.action(box.points[0])]
        while isinstance(box.points[0], Choose) and box.branches:
            box = box.branches[0].then
            actions.append(self.action(box.points[0]))
        cost = self._cost(box) if with_cost else ""
        return ", then ".join(actions) + (f", at a cost of {cost}" if cost else ""), box

    def _condition(self, box: Box, branch: Branch) -> str:
        if len(box.branches) == 1:
            return "whatever it shows"
        if branch is box.branches[-1] and len(branch.results) > 1:
            return f"otherwise ({say_chance(branch.chance)})"
        seen = self.words.clause(step_at(box.points[0], self.last).node, branch.results)
        return f"if {seen} ({say_chance(branch.chance)})"

    def _sights(self, box: Box, seen: tuple[tuple[str, list[str]], ...] = ()) -> Iterator[Sight]:
        """Yield each way through what is observed anyway, with the box that follows it."""
        if not (is_observation(box.points[0]) and box.branches):
            yield seen, box
            return
        for results, _, then in box.branches:
            yield from self._sights(then, (*seen, (step_at(box.points[0], self.last).node, results)))

    def _after_waiting(self) -> Document:
        """Name the first choices of a plan that begins by waiting, since waiting is no advice."""
        sights = list(self._sights(self.root))
        nodes = dict.fromkeys(node for seen, _ in sights for node, _ in seen)
        opening = f"First, wait to see {listing(map(self.words.question, nodes))}."
        if len(sights) > MOST_SIGHTS_IN_BRIEF:
            choices = dict.fromkeys(self.action(box.points[0]) for _, box in sights)
            named = listing(choices, "or") if len(choices) <= MOST_BRANCHES_IN_BRIEF else "go on"
            return [f"{opening} Then {named}, as the plan shows."]
        lines: Document = [opening]
        for seen, box in sights:
            then, end = self._run(box)
            goes_on = ", and go on as the plan shows" if end.branches or end.is_cut else ""
            lines.append(Item("•", f"If {listing(self.words.clause(*each) for each in seen)}, {then}{goes_on}."))
        return lines

    def in_brief(self) -> Document:
        """Say what to do first, and next."""
        run, last = self._run(self.root)
        if policy := policy_in_place_of_tree(self.plan):
            line = policy.situations[1][0]
            first = self.action(self.plan.start) if line.seen else self.words.step(PlanStep(*line.choose[0]))
            return [f"First, {first}. Then go on step by step, as the plan shows."]
        if is_observation(self.root.points[0]) and self.root.branches:
            return self._after_waiting()
        is_all = last is self.root and not (last.branches or last.is_cut)
        opening, lines = f"{capital(run) if is_all else f'First, {run}'}.", []
        ends = [self._run(branch.then, with_cost=False) for branch in last.branches]
        if len(ends) > MOST_BRANCHES_IN_BRIEF or (len({then for then, _ in ends}) == 1 and len(ends) > 1):
            return [f"{opening} Then go on as the plan shows."]
        for branch, (then, end) in zip(last.branches, ends, strict=True):
            goes_on = ", and go on as the plan shows" if end.branches or end.is_cut else ""
            lines.append(Item("•", f"{capital(self._condition(last, branch))}, {then}{goes_on}."))
        return [opening, *lines]

    def _box_label(self, box: Box) -> tuple[str, str]:
        action, cost = capital(self.action(box.points[0])), self._cost(box)
        figure = f"costs {cost}" if cost else self._result(box)
        return textwrap.fill(action, LINE_OF_A_BOX), figure

    def _branch_label(self, box: Box, branch: Branch) -> str:
        return textwrap.fill(self._condition(box, branch), LINE_OF_A_BRANCH)

    def _outline(self, box: Box, lead: str = "First", depth: int = 0) -> Iterator[Item]:
        run, last = self._run(box)
        ending = ", and go on …" if last.is_cut else f" ({result})." if (result := self._result(last)) else "."
        yield Item("↳" if depth else "", f"{lead}, {run}{ending}", depth)
        for branch in last.branches:
            yield from self._outline(branch.then, capital(self._condition(last, branch)), depth + 1)

    def _say_shortening(self) -> str:
        shown = self.shown
        whole, share = f"The whole plan has {shown.size:,} steps.", say_chance(shown.plan.share_kept or 0.0)
        if shown.is_cut:
            return f"{whole} Only the likeliest of its first ones are shown."
        gain = "" if shown.plan.net is None else f" ({self.words.amounts.worth(shown.plan.net)})"
        return f"{whole} This short version keeps {share} of its gain{gain}." if shown.is_pruned else ""

    def tree(self) -> list[Document | Picture]:
        """Return a drawing, or an outline if that would be too large. A plan of one step has no tree."""
        if not self.root.branches:
            return []
        ends = sum(not box.branches for box in self._paid)
        fits = ends <= MOST_DRAWN_ENDS and max(self._levels.values()) <= MOST_DRAWN_LEVELS
        notes = [
            self._say_shortening(),
            "Beside each result is its chance, once you are there." if ends > 1 else "",
            "Amounts at the ends are after the cost of the tests." if self.plan.tests and self.plan.net else "",
        ]
        guide: Document = list(filter(None, [" ".join(filter(None, notes))]))
        if fits:
            return [draw_boxes(self.root, self._box_label, self._branch_label), guide]
        return [[*self._outline(self.root)], guide]


def plan_in_words(found: Recommendation, words: Words) -> PlanInWords:
    return PlanInWords(found.plan, found.problem.last_planned, words)


def strategy_tree(found: Recommendation, words: Words) -> Section:
    if policy := policy_in_place_of_tree(found.plan):
        return Section("The plan", [policy_in_words(policy, ClientWording(words))])
    if found.problem.has_whole_plan or found.plan.tests:
        return Section("The plan", plan_in_words(found, words).tree())
    return Section("The plan", [policy_table(policy) for policy in found.untested.policies.values()])

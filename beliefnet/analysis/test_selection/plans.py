"""A plan of tests as a result: run a test, branch on its result, and at some point stop and act."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

from beliefnet.analysis.test_selection.points import Choose, Point, RunTest, Stop, count_points, distinct_points
from beliefnet.analysis.test_selection.protocols import best_pruning, expected_cost, gain_of
from beliefnet.inference.limits import check_listing
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError

if TYPE_CHECKING:  # most networks never need a long strategy
    from beliefnet.analysis.influence_diagrams.compact_policies import CompactPolicy


@dataclass(frozen=True, repr=False)
class Plan(Record):
    """The best adaptive plan of tests, as `plan_tests` returns it: a decision tree.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    unit : {"utility", "bits"}
    subject : str
        The decision or the target.
    measure : str
        What the `worth` of each `Stop` is: "expected utility", "certain equivalent" or "belief".
    start : RunTest, Choose or Stop
        The root of the tree.
    net : float or None
        The expected gain over testing nothing; None for bits. With a risk attitude, the most that one would pay for
        the plan on top of its tests' costs.
    value, expected_cost : float
        The gain before costs, and what the tests cost on average.
    exact : bool
        Whether it is surely the best plan.
    most_missed : float
        A bound on how much better the best plan could be.
    untried : tuple of str
        The tests that were not tried, if there were too many.
    unpriced : tuple of str
        Its tests that were named as candidates but have no cost, and so were taken to be free.
    left_out : mapping of str to str
        The reason for each node that has a cost but could not be offered, such as one that follows the last decision.
    share_kept : float or None
        For a `protocol`, the share that it keeps of the whole plan's net gain, or of its bits.
    policy : CompactPolicy or None
        The same strategy in a few lines, if it has several decisions in time slices or too many beliefs to list.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.plan_tests(bn.load("oil_wildcatter")).tests
    ('Seismic',)
    """

    given: tuple[str, ...]
    unit: str
    subject: str
    value: float
    expected_cost: float
    net: float | None
    exact: bool
    most_missed: float
    untried: tuple[str, ...]
    left_out: Mapping[str, str]
    unpriced: tuple[str, ...]
    start: Point
    measure: str
    share_kept: float | None = None
    policy: "CompactPolicy | None" = None
    _long_tests: tuple[str, ...] | None = None  # given where the tree has too many branches to go through or prune

    @property
    def is_long(self) -> bool:
        """Whether its tree is too large to list, so that only its `policy` shows it whole."""
        return self._long_tests is not None

    def walk(self) -> Iterator[tuple[tuple[tuple[str, str], ...], Point]]:
        """Yield each point of the plan, depth first, with the results and choices that lead to it."""
        pending: list[tuple[tuple[tuple[str, str], ...], Point]] = [((), self.start)]
        while pending:
            results, point = pending.pop()
            yield results, point
            if not isinstance(point, Stop):
                node = point.decision if isinstance(point, Choose) else point.test
                pending += [((*results, (node, state)), then) for state, then in reversed(list(point.branches.items()))]

    @property
    def tests(self) -> tuple[str, ...]:
        """The tests that the plan may run, starting with the first."""
        return tests_of(self.start) if self._long_tests is None else self._long_tests

    def protocol(self, boxes: int) -> "Plan":
        """Return the best pruning of this plan to at most so many boxes.

        Pruning a branch means running no more tests there, and deciding as well as one then can. A short plan that
        ran other tests, or ran them in another order, could be better.

        Parameters
        ----------
        boxes : int
            The most points to keep. Each test, observation, decision and stop is one, before branches are merged.

        Returns
        -------
        Plan
            Its figures are exact for the short tree, and `share_kept` compares it with the whole plan.

        Raises
        ------
        QuestionError
            If the decisions need more boxes even with no test, or a plan under a risk attitude would have to be cut.

        Examples
        --------
        >>> import beliefnet as bn
        >>> short = bn.plan_tests(bn.load("car_buyer")).protocol(1)
        >>> short.start.choose, short.share_kept
        ('buy', 0.0)
        """
        if not isinstance(boxes, Integral) or boxes < 1:
            raise QuestionError(f"The number of boxes must be a whole number of at least 1, not {boxes!r}.")
        if self.is_long:
            raise QuestionError("This plan is too long to prune. Its `policy` is the short way to state it.")
        share = 1.0 if self.share_kept is None else self.share_kept
        if (whole := count_points(self.start)) <= boxes:
            return replace(self, share_kept=share)
        if self.measure == "certain equivalent":
            raise QuestionError(f"A plan under a risk attitude cannot be pruned, and this one has {whole:,} boxes.")
        start = best_pruning(self.start, int(boxes))
        gain, cost, before = gain_of(start), expected_cost(start), gain_of(self.start)
        lost, tests = max(0.0, before - gain), tests_of(start)
        return replace(
            self,
            start=start,
            policy=None,
            value=gain if self.net is None else gain + cost,
            net=None if self.net is None else gain,
            expected_cost=cost,
            exact=self.exact and not lost,
            most_missed=self.most_missed + lost,
            unpriced=tuple(test for test in self.unpriced if test in tests),
            share_kept=share * gain / before if lost and before > 0 else share,
        )

    def _check_size(self) -> None:
        check_listing(
            count_points(self.start), 20, "The plan's tree", "Take a protocol of it, or follow it from its `start`"
        )

    def _data(self) -> Mapping[str, Any]:
        if self.is_long:
            return {**super()._data(), "start": None}
        self._check_size()
        return super()._data()

    def _rows(self) -> list[dict[str, Any]]:
        if self.policy and self.is_long:
            return self.policy._rows()
        self._check_size()
        return [
            {"results": dict(results), "probability": point.probability, "choose": point.choose, "worth": point.worth}
            for results, point in self.walk()
            if isinstance(point, Stop)
        ]


def tests_of(start: Point) -> tuple[str, ...]:
    points = reversed(distinct_points(start))
    return tuple(
        dict.fromkeys(each.test for each in points if isinstance(each, RunTest) and not each.is_observed_anyway)
    )

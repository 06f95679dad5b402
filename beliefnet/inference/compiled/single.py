"""One question, on a quick plan of its own that is cut to its evidence."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from beliefnet.inference.compiled.kernels import LOG_SUM, PLAIN, Algebra
from beliefnet.inference.compiled.ordering import Heuristic
from beliefnet.inference.compiled.problem import Problem
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.compiled.tree import PLANNING_PER_LEAF, greedy_tree, plan
from beliefnet.inference.engine import SAFE_TOTAL, Findings, ZeroProbabilityError, logarithm
from beliefnet.inference.factors import Factors, Scope, align
from beliefnet.inference.limits import check_memory, memory_limit
from beliefnet.model.errors import TooLargeError
from beliefnet.model.tables import Array

# After each heuristic, the best tree so far is taken if it would run in less time than so many tries at planning.
QUICK_PLANS: tuple[tuple[Heuristic, float], ...] = (("weight", 3), ("fill", 8))


def weigh_once(
    factors: Factors, findings: Findings, targets: Scope, given: Scope, *, known_small: bool = False
) -> tuple[Array, Array, float]:
    """Answer as `Engine._weigh` does. A total that is too small to trust is worked again in logarithms."""
    run = _runner(factors, findings, targets, given)
    if not known_small and (answer := run(PLAIN))[-1].sum() >= SAFE_TOTAL:
        return answer[-1], answer[:-1], 0.0
    logs = run(LOG_SUM)
    log_scale = float(logs[-1].max())
    if log_scale == -math.inf:
        raise ZeroProbabilityError
    answer = np.exp(logs - log_scale)
    return answer[-1], answer[:-1], log_scale


def possible_once(factors: Factors, findings: Findings, targets: Scope, given: Scope) -> np.ndarray:
    """Return a mask of what can occur with the evidence, laid out as a run of `_runner` is."""
    return _runner(factors, findings, targets, given)(LOG_SUM) > -math.inf


def log_joint_once(factors: Factors, findings: Findings, given: Scope) -> Array:
    """Return log P(given, evidence), in which nothing underflows."""
    return np.asarray(_runner(factors, findings, (), given)(LOG_SUM)[-1])


def _runner(factors: Factors, findings: Findings, targets: Scope, given: Scope) -> Callable[[Algebra], Array]:
    """Plan once, and return a function that runs the plan on probabilities or on logarithms.

    A run has shape (states + 1, *given): P(state, given, evidence), and in the last row P(given, evidence). With no
    targets it has only that last row.
    """
    schedules = list(_schedules(factors, findings, targets, given))
    soft = {finding.variable: finding.weights for finding in findings if finding.state is None}
    weights = np.ones(factors.offsets[-1] + 1 if targets else 1)
    for variable in soft if targets else ():
        weights[factors.span(variable)] = soft[variable]

    def run(algebra: Algebra) -> Array:
        answer = np.full((len(weights), *(factors.sizes[variable] for variable in given)), np.nan)
        for schedule in schedules:
            schedule.collect(schedule.run(soft, algebra).__getitem__, answer, factors.offsets, algebra.zero)
        return algebra.times(answer.T, algebra.encode(weights)).T

    return run


def _schedules(factors: Factors, findings: Findings, targets: Scope, given: Scope) -> Iterator[Schedule]:
    """Plan for all targets together or, if that is too large, in groups, which each need less of the network."""
    try:
        yield _schedule(factors, findings, targets, given)
    except TooLargeError:
        if len(targets) <= 1:
            raise
        wanted = set(targets)
        deepest, *others = (variable for variable in reversed(factors.order) if variable in wanted)
        yield _schedule(factors, findings, (deepest,), given)  # if any is too large alone, this is likeliest to be
        for half in filter(None, (others[: len(others) // 2], others[len(others) // 2 :])):
            yield from _schedules(factors, findings, tuple(half), given)


def _schedule(factors: Factors, findings: Findings, targets: Scope, given: Scope) -> Schedule:
    """Plan quickly and, if that plan would be slow or too large, again with more effort."""
    observed = [finding for finding in findings if finding.state is not None]
    soft = [finding.variable for finding in findings if finding.state is None]
    pose = functools.partial(
        Problem, factors, targets=targets, weighted=soft, kept=given, observed=observed, fewest_weights=True
    )
    problem, trees = pose(), []
    with contextlib.suppress(TooLargeError):
        for heuristic, tries_repaid in QUICK_PLANS:
            trees.append(greedy_tree(problem, heuristic))
            tree = min(trees, key=lambda each: each.cost)
            nanoseconds = tree.cost + tree.memory  # fresh memory is slow when first touched
            if nanoseconds < tries_repaid * PLANNING_PER_LEAF * len(problem.scopes) and tree.memory <= memory_limit():
                return Schedule(problem, tree)
    problem = pose(narrow=True)
    tree = plan(problem)
    check_memory(tree.memory)
    return Schedule(problem, tree)


def derivatives_once(factors: Factors, findings: Findings) -> tuple[float, dict[int, Array]]:
    """Answer as `Engine.derivatives` does. No state is dropped for its zeros, since those have derivatives too."""
    soft = {finding.variable: finding.weights for finding in findings if finding.state is None}
    problem = Problem(factors, weighted=soft, observed=[f for f in findings if f.state is not None])
    tree = plan(problem)
    check_memory(tree.memory)
    schedule = Schedule(problem, tree, by_table=True)
    values = schedule.run(soft, PLAIN)
    if values[schedule.total] >= SAFE_TOTAL:
        values = [value if value is None else logarithm(value) for value in values]
    else:
        values = schedule.run(soft, LOG_SUM)
    tables = {}
    for leaf, (variable, slot) in enumerate(schedule.derivatives.items()):
        tables[variable] = np.full(factors.tables[variable].shape, -np.inf)
        cut: tuple[Any, ...] = tuple(problem.cut[member] for member in factors.scope(variable))
        tables[variable][cut] = align(values[slot], schedule.scopes[slot], problem.scopes[leaf])
    return float(values[schedule.total]), tables

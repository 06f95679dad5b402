"""One cutting of a network's quantities into intervals, which gives a plain network."""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.model.errors import EvidenceError, NetworkError, naming
from beliefnet.model.findings import Finding, Likelihood, RuledOut, SetBeliefInGroups
from beliefnet.model.formula_tables import as_rows
from beliefnet.model.formulas.distributions import FAMILIES
from beliefnet.model.formulas.evaluation import StateCodes
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision
from beliefnet.model.number_ranges import NumberRange, read_number_range
from beliefnet.model.quantities.cells import Cells, Context, Sample, Trapezoids, branches_of, chances_that, pooled
from beliefnet.model.quantities.grids import Grid, Spread, on_lattice
from beliefnet.model.quantities.placing import Placing
from beliefnet.model.quantities.sizes import interval_counts
from beliefnet.model.quantities.splitting import Definition, Splitting, Threshold
from beliefnet.model.quantity import CutQuantity, PartOfFormula, Quantity
from beliefnet.model.tables import Array

USUAL_REACH = 7.5  # normal scores of the prior that the intervals cover
MOST_UNDEFINED = 1e-6  # the chance that a formula has no value
PERIODIC, MOST_RADIANS = ("sin", "cos", "tan"), 0.5
MOST_THRESHOLDS, EXPORTED_INTERVALS = 300, 24


class Plan(NamedTuple):
    """How to cut. `beliefs` are the posteriors by node in an `earlier` cutting."""

    counts: Mapping[str, int]
    reach: float = USUAL_REACH
    keeps_own_cuts: bool = False  # or else they are only some of the cuts
    earlier: "Cutting | None" = None
    beliefs: Mapping[str, Array] = {}


class Cutting:
    """`network` has the same nodes in the same order, and then any uncertain parameters and parts of formulas.

    `undefined` has, for each formula that has no value somewhere, the chance of that in each row of its table.
    """

    def __init__(self, splitting: Splitting, findings: Sequence[Finding], plan: Plan) -> None:
        self.splitting, self.declared, self._plan = splitting, splitting.network, plan
        self.grids, self.undefined, self.rough_undefined = dict[str, Grid](), dict[str, Array](), dict[str, float]()
        self.swinging: dict[str, float] = {}  # the chance that a formula's sine turns too far within one cell
        self.fixed: set[str] = set()  # the quantities that keep their own cuts
        self._seen: dict[str, list[NumberRange]] = {}
        for finding in (each for each in findings if each.kind == "number"):
            self._seen.setdefault(finding.node, []).append(self._checked(finding))
        nodes: dict[str, Any] = {node.name: node for node in self.declared.nodes}
        with np.errstate(all="ignore"):
            for name, definition in splitting.definitions.items():
                with naming(definition.owner):
                    nodes[name] = self._node(definition, nodes.get(name))
        for name, node in nodes.items():
            nodes[name] = node if name in splitting.definitions else self._with_typed_table(node)
        last = sorted(splitting.added, key=lambda name: name not in splitting.parameters)
        parameters = {name: each for name, each in self.declared.parameters.items() if name not in splitting.parameters}
        members = [nodes[name] for name in (*self.declared, *last)]
        self.network = self.declared.copy_with(members, scenarios=None, parameters=parameters)
        del self._plan  # or each cutting would keep all the earlier ones

    def _checked(self, finding: Finding) -> NumberRange:
        seen, cuts = read_number_range(finding.typed), self._own_cuts(finding.node) or (-math.inf, math.inf)
        definition = self.splitting.definitions.get(finding.node)
        if definition and on_lattice(seen.high, definition.per_unit, np.floor) < seen.low:
            kind = "a whole number" if definition.is_whole else f"rounded to the nearest {1 / definition.per_unit:g}"
            raise EvidenceError(f"Evidence on {finding.node}: it is {kind}, so it cannot be {seen.typed}.")
        if not (seen.low < cuts[-1] and seen.high > cuts[0]) and not (seen.is_reading and seen.low in cuts):
            raise EvidenceError(
                f"Evidence on {finding.node}: {seen.typed} is outside its cuts, {cuts[0]:g} to {cuts[-1]:g}."
            )
        return seen

    def _own_cuts(self, name: str) -> Sequence[float] | None:
        return getattr(self.declared[name], "cuts", None) if name in self.declared else None

    def declared_states(self, name: str) -> np.ndarray:
        """Return, for each interval of a quantity with cuts of its own, the declared state that it is or lies in."""
        grid, cuts = self.grids[name], np.array(self._own_cuts(name))
        return cuts[1:-1].searchsorted(np.where(grid.is_point, grid.points, grid.middles), "right")

    def evidence(self, findings: Sequence[Finding]) -> dict[str, Any]:
        """Return findings on the declared network as evidence on this one."""
        found = {finding.node: finding.typed for finding in findings}
        for finding in (each for each in findings if each.node in self.grids and each.kind != "number"):
            if self.network[finding.node].states != self.declared[finding.node].states:
                found[finding.node] = self._by_interval(finding)
        return found

    def _by_interval(self, finding: Finding) -> Any:
        """Return a finding on a quantity's own states as evidence on its finer intervals."""
        weights = finding.weights[places := self.declared_states(finding.node)]
        if finding.kind == "belief":
            chances = np.bincount(places, self.grids[finding.node].chances, len(finding.weights))
            ratios = finding.weights / (chances + 1e-300)
            return SetBeliefInGroups(finding.typed.belief, tuple(places.tolist()), tuple(ratios / ratios.max()))
        if finding.kind == "likelihood":
            return Likelihood(weights)
        return RuledOut(list(itertools.compress(self.network[finding.node].states, weights == 0)))

    def _typed_table(self, node: Any, table: Any) -> Any:
        """Repeat a typed table's rows for each state that a parent's interval has been split into."""
        for axis, parent in enumerate(node.parents):
            if parent in self.grids and (
                parent not in self.fixed or len(self.grids[parent]) != self.splitting.sizes[parent]
            ):
                table = (table if isinstance(table, np.ndarray) else self.declared.table(node.name)).take(
                    self.declared_states(parent), axis
                )
        return table

    def _with_typed_table(self, node: Any) -> Any:
        if isinstance(node, Decision):
            return node
        if (table := self._typed_table(node, node.table)) is not node.table:
            node = node.with_checked(table=table, **{"sample_size": None} if isinstance(node, Chance) else {})
        return Chance(**_fields(node)) if isinstance(node, Quantity) else node

    def _context(self, name: str) -> Context:
        """Each state has some weight, so that the intervals suit any that is later seen or chosen."""
        if name in self.grids:
            return Context(None, self.grids[name].chances)
        even = np.full(self.splitting.sizes[name], 1 / self.splitting.sizes[name])
        states = self.declared.state_index[self.declared.index[name]] if name in self.declared else None
        return Context(states, 0.9 * self._plan.beliefs.get(name, even) + 0.1 * even)

    def _cells(self, source: Any, context: Sequence[str], inputs: Sequence[str] = ()) -> Cells:
        parents = {name: self._context(name) for name in context}, {name: self.grids[name] for name in inputs}
        return Cells(source, *parents, self.declared.parameters.base_values)

    def _node(self, definition: Definition, node: Any) -> Any:
        name, parents = definition.name, (*definition.context, *definition.inputs)
        if definition.kind == "histogram":
            return self._quantity(definition, node, self._histogram(definition, node))
        cells = self._cells(definition.source, definition.context, definition.inputs)
        for angle in (part.operands[0] for part in definition.expression.parts() if part.operation in PERIODIC):
            low, high, _ = Trapezoids.of(cells, angle)
            self.swinging[name] = self.swinging.get(name, 0) + cells.chances[high - low > MOST_RADIANS].sum()
        if definition.kind == "quantity":
            return self._quantity(definition, node, self._table_of_quantity(definition, cells))
        states = self.declared.state_index[self.declared.index[name]] if node else None
        if definition.kind == "comparison":
            holds = chances_that(cells, definition.expression, definition.is_whole)
            columns = states.rows(holds).T if states else np.array([1 - holds, holds])
        else:
            found: Any = cells.at(definition.expression, own=states or None)
            found = (
                StateCodes(cells.flat(found.codes), found.states)
                if isinstance(found, StateCodes)
                else cells.flat(found)
            )
            columns = as_rows(found, states, cells.rows.shape) if states else found[None]
        is_defined = (np.isfinite(columns) & ((columns > -1e-12) | (definition.kind == "utility"))).all(axis=0)
        self._note_undefined(definition, cells, ~is_defined)
        table = np.stack([cells.by_row(np.where(is_defined, column, 0)) for column in columns], axis=-1)
        if definition.kind == "utility":
            return node.with_checked(parents=parents, table=table[..., 0], formula=None)
        table = _normalised(np.maximum(table, 0), np.ones(len(columns)))
        if node is None:
            return PartOfFormula(name, ["false", "true"], parents, table)
        return node.with_checked(parents=parents, table=table, formula=None)

    def _note_undefined(self, definition: Definition, cells: Cells, is_undefined: Any) -> None:
        if is_undefined.any():
            self.undefined[definition.name] = cells.by_row(is_undefined)
            self.rough_undefined[definition.name] = float(cells.chances[is_undefined].sum())

    def _quantity(self, definition: Definition, node: Any, table: Array) -> CutQuantity:
        name, grid, cuts = definition.name, self.grids[definition.name], self._own_cuts(definition.name)
        intervals = grid.intervals()
        fields: dict[str, Any] = _fields(node) if node else {"name": name}
        if name not in self.fixed or len(grid) != len(node.states):
            names, places = grid.names(intervals), self.declared_states(name) if cuts else np.zeros(0, int)
            fields |= {"states": names, "values": intervals, "phrases": {}, "sample_size": None}
            for key in ("faults", "present") if cuts else ():
                fields[key] = [own for own, at in zip(names, places, strict=True) if node.states[at] in fields[key]]
        for seen in self._seen.get(name, ()):  # its children's intervals should suit what is known of it
            known = seen.weights(intervals, fields["states"]) * (grid.chances + 1e-300)
            grid.chances = (grid.chances + known / known.sum()) / 2
        fields |= {"parents": (*definition.context, *definition.inputs), "table": table, "formula": None}
        kind = CutQuantity if node or name in self.splitting.parameters else PartOfFormula
        return kind(**fields, unit=node.unit if node else "")

    def _table_of_quantity(self, definition: Definition, cells: Cells) -> Array:
        branches = list(branches_of(cells, definition.expression))
        self._note_undefined(definition, cells, np.logical_or.reduce([branch.undefined for branch in branches]))
        if not (branches := [branch for branch in branches if cells.chances[branch.which].sum() > 0]):
            raise undefined_error(definition, 1.0)
        sample = pooled([branch.sample(self._plan.reach) for branch in branches])
        self.grids[definition.name] = grid = self._grid(definition, sample)
        table, fine = np.zeros((math.prod(cells.table_shape), len(grid))), np.zeros(len(grid.lows))
        for branch in branches:
            branch.add_to(grid, table, fine)
        grid.take_shape(fine / fine.sum())
        return _normalised(table, grid.chances).reshape(*cells.table_shape, -1)

    def _histogram(self, definition: Definition, node: Any) -> Array:
        cuts, name = np.array(node.cuts), node.name
        is_used = any(name in each.inputs for each in self.splitting.definitions.values())
        pieces = 1 if self._plan.keeps_own_cuts or not is_used else max(1, self._plan.counts[name] // len(cuts))
        self.fixed |= {name} if pieces == 1 else set()
        edges = np.append(np.linspace(cuts[:-1], cuts[1:], pieces, endpoint=False), cuts[-1])
        self.grids[name] = grid = self._placing(definition).at(edges)
        places = self.declared_states(name)
        widths = np.diff(grid.edges.clip(cuts[0], cuts[-1]))
        table = self._typed_table(node, self.declared.table(name))[..., places] * widths / np.diff(cuts)[places]
        chances = table
        for parent in definition.context:
            chances = np.tensordot(self._context(parent).chances, chances, 1)
        grid.take_shape(np.repeat(chances, grid.slices) / grid.slices)
        return np.asarray(table)

    def _placing(self, definition: Definition) -> Placing:
        name, plan = definition.name, self._plan
        return Placing(
            definition.per_unit, plan.counts[name], plan.reach, self._own_cuts(name), self._seen.get(name, ())
        )

    def _grid(self, definition: Definition, sample: Sample) -> Grid:
        name, plan, placing = definition.name, self._plan, self._placing(definition)
        if placing.own_cuts and plan.keeps_own_cuts:
            self.fixed.add(name)
            return placing.at_own_cuts(sample)
        posterior = Spread.of_belief(plan.earlier.grids[name], plan.beliefs[name]) if plan.earlier else None
        return placing.following(sample, posterior, self._thresholds(name))

    def _thresholds(self, name: str) -> list[float]:
        found = set[float]()
        for each in self.splitting.thresholds.get(name, ()):
            if isinstance(each, Threshold):
                cells = self._cells(each.source, self.splitting.context(each.expression))
                found.update(cells.flat(cells.at(each.expression)).tolist())
            else:
                found.add(each)
        return list(found) if len(found) <= MOST_THRESHOLDS else []


def _fields(node: Chance) -> dict[str, Any]:
    return {field.name: getattr(node, field.name) for field in dataclasses.fields(Chance)}


def _normalised(table: Array, otherwise: Array) -> Array:
    """A row in which the formula has no value must still be a row. It is checked later that it has no weight."""
    totals = table.sum(axis=-1, keepdims=True)
    table /= np.where(totals > 0, totals, 1)
    table[totals[..., 0] <= 0] = otherwise / otherwise.sum()
    return table


def undefined_error(definition: Definition, chance: float) -> NetworkError:
    families = [FAMILIES[name] for part in definition.expression.parts() if (name := part.operation) in FAMILIES]
    text = definition.source.text if definition.name == definition.owner else definition.name.split(" in ")[0]
    fault = "gives no probability" if definition.kind == "chance" else "has no value"
    needs = f" Its distribution needs {families[0].needs}." if families else ""
    if chance >= 1:
        return NetworkError(f"“{text}” {fault}.{needs}")
    where = " or ".join(definition.inputs or definition.context)
    return NetworkError(
        f"“{text}” {fault} for some values of {where}, which have a chance of about {chance:.2g}.{needs} Give that a "
        "distribution that keeps in range, or guard the formula with max(…) or `if`."
    )


def cut_for_export(network: Network) -> Network:
    """Return a plain network with few intervals, which follow the prior. Parts of formulas are nodes at its end."""
    splitting = network.derived(Splitting)
    counts = {name: min(count, EXPORTED_INTERVALS) for name, count in interval_counts(splitting).items()}
    cutting = Cutting(splitting, (), Plan(counts, reach=5, keeps_own_cuts=True))
    for name, chance in cutting.rough_undefined.items():
        if chance > MOST_UNDEFINED:
            with naming(splitting.definitions[name].owner):
                raise undefined_error(splitting.definitions[name], chance)
    nodes = (Chance(**_fields(node)) if isinstance(node, CutQuantity) else node for node in cutting.network.nodes)
    return cutting.network.copy_with(nodes)

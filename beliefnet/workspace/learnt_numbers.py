"""Learning a work's tables (CPTs) from cases."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from beliefnet.analysis.learning.fitting import fit, plain_nodes
from beliefnet.analysis.learning.priors import BLANK_STRENGTH, default_strength
from beliefnet.analysis.learning.training_cases import TrainingCases
from beliefnet.inference.factors import Factors
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.time.slices import at_step
from beliefnet.present.document import Document
from beliefnet.present.fit_summary import what_was_learnt
from beliefnet.workspace.case_sources import CaseSource
from beliefnet.workspace.draft_network import BLANK, CARRIED, FILLED, DraftNetwork
from beliefnet.workspace.folded_network import FIRST
from beliefnet.workspace.work import Work


def prior_strengths(draft: DraftNetwork, strength: float | None, from_scratch: bool = False) -> dict[str, Any] | None:
    """The stand-in for a blank row is nobody's opinion, so it never counts for more than a uniform row does."""
    if strength is None and from_scratch:
        return None
    strengths = {}
    for node in plain_nodes(draft.network).values():
        usual = default_strength(node) if strength is None else strength
        rows = np.where(draft.marks_of(node.name) == BLANK, np.minimum(BLANK_STRENGTH, usual), usual)
        name, index = draft.folded.split(node.name) if draft.folded else (node.name, "")
        if index in ("", FIRST):
            strengths[at_step(name, 0) if index else name] = rows
    return strengths


def learn(
    draft: DraftNetwork,
    cases: Any,
    name: str,
    *,
    counts: str | None = None,
    sequence: str | None = None,
    strength: float | None = None,
    from_scratch: bool = False,
    nodes: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Network, Document]:
    """Fit some nodes, or all, to the cases of the file `name`. Returns the network, and an account of what changed.

    The network is folded, if the draft's is.
    """
    before, prior = draft.unfolded, prior_strengths(draft, strength, from_scratch)
    fitted = fit(
        before,
        cases,
        counts=counts,
        sequence=sequence,
        prior_strength=prior,
        from_scratch=from_scratch,
        nodes=nodes or None,
        progress=progress,
    )
    by_default = strength is None and not from_scratch
    learnt, *details = what_was_learnt(before, fitted, cases, counts, by_default=by_default, sequence=sequence)
    source, afresh = CaseSource(name, before, cases, counts, sequence), from_scratch or strength == 0
    if not afresh:
        if repeated := source.repeated_in(fitted):
            raise QuestionError(
                f"These cases are already in the numbers of {listing(repeated)}, so learning would count them twice. "
                "Choose other nodes, or learn from scratch."
            )
        source.warn_of_namesake(fitted)
    return DraftNetwork(source.noted_on(fitted, afresh=afresh)).network, [f"{learnt}.", *details]


def adopt_fitted(work: Work, fitted: Network, cases: Any, counts: str | None = None) -> Work:
    """A row counts as filled if some case shows it whole. One that the cases moved only indirectly is to be checked.

    In time slices, every row that was blank and has moved is to be checked.
    """
    draft = work.draft
    seen = None if draft.folded else TrainingCases.read(draft.network, cases, counts)
    marks = {name: draft.marks_of(name) for name in draft.marks if fitted[name] != draft.network[name]}
    for name, own in marks.items():
        moved = (abs(fitted.table(name) - draft.network.table(name)) > 0.001).any(axis=-1)
        own[moved & (own == BLANK)] = CARRIED
        if seen:
            whole, _ = seen.whole_counts(draft.network.derived(Factors), draft.network.index[name])
            own[whole.any(axis=-1)] = FILLED
    return work.with_inference(draft=draft.rebuilt(fitted.nodes, marks))

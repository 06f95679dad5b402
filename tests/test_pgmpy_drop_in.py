import inspect

import numpy as np
import pytest
from pgmpy import inference
from pgmpy.factors.discrete import TabularCPD

import beliefnet as bn
from beliefnet.pgmpy import VariableElimination
from tests import enumeration as brute
from tests.model.test_convert import numbered_model


@pytest.mark.parametrize("method", ["query", "map_query"])
def test_signatures_match(method):
    ours, theirs = (
        inspect.signature(getattr(kind, method)) for kind in (VariableElimination, inference.VariableElimination)
    )
    assert [(p.name, p.default) for p in ours.parameters.values()] == [
        (p.name, p.default) for p in theirs.parameters.values()
    ]
    assert issubclass(VariableElimination, inference.Inference)


@pytest.mark.parametrize("seed", range(10))
def test_answers_match(seed):
    model = bn.to_pgmpy(brute.random_network(np.random.default_rng(seed), 7, zeros=0, sizes=(2, 3), arcs=0.5))
    states = model.states["N4"]
    virtual = [TabularCPD("N4", len(states), [[0.9], [0.2], [0.4]][: len(states)], state_names={"N4": states})]
    ours = VariableElimination(model)
    for variables in (["N2"], ["N5", "N0"]):
        for options in ({}, {"evidence": {"N6": "s1"}}, {"evidence": {"N6": "s1"}, "virtual_evidence": virtual}):
            expected = inference.VariableElimination(model).query(variables, **options)
            found = ours.query(variables, **options)
            assert (type(found), found.variables, found.state_names) == (
                type(expected),
                variables,
                expected.state_names,
            )
            assert found.values == pytest.approx(expected.values)
            assert ours.query(variables, joint=False, **options) == inference.VariableElimination(model).query(
                variables, joint=False, **options
            )
            assert ours.map_query(variables, **options) == inference.VariableElimination(model).map_query(
                variables, show_progress=False, **options
            )


def test_states_keep_their_type_and_edits_are_followed():
    model = numbered_model()
    ours = VariableElimination(model)
    assert ours.map_query(evidence={"B": 0}) == {"A": 0, "B": 0}
    model.add_cpds(TabularCPD("A", 2, [[0.01], [0.99]]))
    assert ours.map_query(evidence={"B": False}) == {"A": 1, "B": 0}


def test_a_variable_cannot_be_asked_and_given():
    with pytest.raises(ValueError, match="both queried and in the evidence"):
        VariableElimination(numbered_model()).query(["A"], {"A": 0})

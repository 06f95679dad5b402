"""Names that hold the signs at which arcs are split."""

import pandas as pd
import pytest

import beliefnet as bn


def test_a_name_with_a_comma_goes_in_quotes():
    cases = pd.DataFrame({"A": ["x", "y"], "Salt, g": ["u", "v"]})
    for arcs in ('A -> "Salt, g"', "A, A->`Salt, g` ;"):
        assert bn.fit(arcs, cases).arcs == [("A", "Salt, g")]
    with pytest.raises(bn.EvidenceError, match='put this one in quotes: "Salt, g"'):
        bn.fit("A -> Salt, g", cases)

"""Quantities in beliefnet's own file, and on their way to other programs."""

import math
from statistics import NormalDist

import pytest

import beliefnet as bn
from tests.formats.test_formulas_in_files import without_the_original

STAND = bn.Network(
    [
        bn.Parameter("noise", 4),
        bn.Quantity("Heat", cuts=[0, 0.1 + 0.2, 20, 30], table=[0.2, 0.5, 0.3], unit="°C", faults=["20 to 30"]),
        bn.Chance("Rain", parents=["Heat"], table=[[0.5, 0.5], [0.25, 0.75], [0.125, 0.875]]),
        bn.Quantity("Demand", "normal(30, 8) if Rain == 'yes' else normal(50, 8)", unit="papers", position=(1, 2)),
        bn.Quantity("Forecast", "normal(Demand, noise)", cuts=[-math.inf, 40, math.inf], cost=0.5),
        bn.Chance("Queue", [bn.Interval(0, 5), bn.Interval(5, 10), bn.Interval(10, 20)], table=[0.5, 0.25, 0.25]),
        bn.Decision("Order", [40, 50]),
        bn.Utility("Profit", formula="min(Demand, Order) - 0.5 * Order"),
    ],
    scenarios={
        "readings": {"Forecast": 0.1 + 0.2, "Demand": 60, "Queue": 7},
        "bounds": {"Demand": "55 to 60", "Heat": "<= 20", "Queue": ">= 5", "Forecast": "above 40"},
    },
)


def test_toml_and_networkx_keep_quantities(tmp_path):
    bn.save(STAND, path := tmp_path / "stand.toml")
    assert bn.load(path) == STAND == bn.from_networkx(bn.to_networkx(STAND))
    assert "cuts = [-inf, 40, inf]" in path.read_text(encoding="utf-8")


def test_a_quantity_has_cuts_and_no_states(tmp_path):
    (path := tmp_path / "x.toml").write_text('[quantity.X]\nstates = [1, 2]\nformula = "normal(0, 1)"')
    with pytest.raises(bn.FileError, match="X: a quantity has no `states`"):
        bn.load(path)


@pytest.mark.parametrize("suffix", [".xdsl", ".net", ".xml"])
def test_other_formats_get_intervals(tmp_path, suffix):
    with pytest.warns(bn.ConversionWarning) as said:
        bn.save(STAND, path := tmp_path / f"stand{suffix}")
    assert "fixed intervals: Heat (3), Demand (" in str(said[0].message)
    assert "left out: 'readings' and 'bounds'" in str(said[0].message)
    assert bn.load(path) == STAND
    back = without_the_original(path.read_bytes(), path.name)
    wet = 0.2 * 0.5 + 0.5 * 0.25 + 0.3 * 0.125
    low = NormalDist(30, 80**0.5).cdf(40)  # and as much of the other hump lies above 40
    assert (back.quantities, back["Heat"].values) == ((), STAND["Heat"].values)
    assert bn.beliefs(back)["Forecast"]["below 40"] == pytest.approx(wet * low + (1 - wet) * (1 - low), abs=0.005)


def test_pgmpy_gets_intervals():
    net = bn.Network([bn.Quantity("X", "normal(0, 1)"), bn.Chance("High", formula="X > 1")])
    with pytest.warns(bn.ConversionWarning, match="fixed intervals"):
        back = bn.from_pgmpy(bn.to_pgmpy(net))
    assert bn.beliefs(back)["High"]["yes"] == pytest.approx(NormalDist().cdf(-1), abs=1e-4)

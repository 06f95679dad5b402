"""Small named networks, and families of large ones."""

from pathlib import Path

import beliefnet as bn


def textbook(name):
    path = Path(__file__).parent / "networks" / f"{name}.toml"
    return bn.load(path if path.exists() else name)


def root(name, chance):
    return bn.Chance(name, ["t", "f"], table=chance)


def child(name, parent, if_true, if_false):
    return bn.Chance(name, ["t", "f"], [parent], {"t": if_true, "f": if_false})


CHAIN = bn.Network([root("A", 0.3), child("B", "A", 0.9, 0.2), child("C", "B", 0.7, 0.1)])
FORK = bn.Network([root("B", 0.3), child("A", "B", 0.9, 0.2), child("C", "B", 0.7, 0.1)])
COLLIDER = bn.Network(
    [
        root("A", 0.3),
        root("C", 0.4),
        bn.Chance("B", ["t", "f"], ["A", "C"], bn.NoisyOr([0.9, 0.8], leak=0.05)),
        child("Below", "B", 0.8, 0.1),
    ]
)


def hub(children, if_true, if_false):
    return bn.Network([root("C", 0.3), *(child(f"X{i}", "C", if_true, if_false) for i in range(children))])


def chain(length, first=0.6):
    return bn.Network([root("X0", first), *(child(f"X{i}", f"X{i - 1}", 0.9, 0.2) for i in range(1, length))])


def grid(side):
    nodes = []
    for row in range(side):
        for column in range(side):
            parents = [f"G{r}_{c}" for r, c in ((row - 1, column), (row, column - 1)) if min(r, c) >= 0]
            nodes.append(bn.Chance(f"G{row}_{column}", ["t", "f"], parents, bn.NoisyOr([0.5] * len(parents), 0.2)))
    return bn.Network(nodes)

"""Expected answers by brute force, from the tables alone, and random networks to ask about."""

import itertools

import numpy as np

import beliefnet as bn


def variables(net):
    return [node.name for node in net.nodes if node.states]


def spread(net, table, names):
    """Lay a table over these nodes along the axes of the whole joint."""
    everyone = variables(net)
    order = np.argsort([everyone.index(name) for name in names])
    return np.transpose(table, order).reshape([len(net[name].states) if name in names else 1 for name in everyone])


def weights_of(states, given):
    if isinstance(given, bn.RuledOut):
        return np.array([state not in given.states for state in states], dtype=float)
    if isinstance(given, bn.Likelihood):
        return np.array(given.weights) / max(given.weights)
    return np.array([state == given for state in states], dtype=float)


def weighted_joint(net, evidence=None):
    """P(every chance node, evidence | every decision). A set belief is applied last, by Jeffrey's rule."""
    joint = np.ones([len(net[name].states) for name in variables(net)])
    for node in net.nodes:
        if isinstance(node, bn.Chance):
            joint = joint * spread(net, net.table(node.name), [*node.parents, node.name])
    evidence = evidence or {}
    for name, given in sorted(evidence.items(), key=lambda item: isinstance(item[1], bn.SetBelief)):
        if isinstance(given, bn.SetBelief):
            current, wanted = margin(net, joint, [name]), np.array(given.belief)
            if (wanted[current == 0] > 0).any():
                return joint * 0
            joint = joint * spread(net, wanted / np.where(current > 0, current, 1), [name])
        else:
            joint = joint * spread(net, weights_of(net[name].states, given), [name])
    return joint


def margin(net, joint, names):
    everyone = variables(net)
    return np.einsum(joint, range(len(everyone)), [everyone.index(name) for name in names])


def belief(net, name, evidence=None):
    found = margin(net, weighted_joint(net, evidence), [name])
    return found / found.sum()


def entropy(probabilities):
    shares = probabilities[probabilities > 0] / probabilities.sum()
    return -(shares * np.log2(shares)).sum()


def mutual_information(net, names, target, evidence=None):
    if target in names:
        return entropy(belief(net, target, evidence))
    both = margin(net, weighted_joint(net, evidence), [*names, target])
    return (
        entropy(both.sum(axis=-1, keepdims=True))
        + entropy(both.reshape(-1, both.shape[-1]).sum(axis=0))
        - entropy(both)
    )


def total_utility(net):
    return sum(spread(net, net.table(n.name), n.parents) for n in net.nodes if isinstance(n, bn.Utility))


def best_expected_utility(net, evidence, knows, curve=lambda money: money):
    """Try every policy of every decision in `knows`, which gives the nodes that each may depend on."""
    joint, payoff = weighted_joint(net, evidence), curve(total_utility(net))

    def policies(decision):
        shape = [len(net[name].states) for name in knows[decision]]
        count = len(net[decision].states)
        for choices in itertools.product(range(count), repeat=int(np.prod(shape))):
            yield spread(net, np.eye(count)[np.reshape(choices, shape)], [*knows[decision], decision])

    *others, last = knows
    best = -np.inf
    for masks in itertools.product(*map(policies, others)):
        followed = joint
        for mask in masks:
            followed = followed * mask
        worth = margin(net, followed * payoff, [*knows[last], last]).max(axis=-1).sum()
        best = max(best, worth / followed.sum() * len(net[last].states))
    return best


def random_table(rng, shape, zeros=0.25):
    table = rng.random(shape) * (rng.random(shape) > zeros)
    table[..., 0] += table.sum(axis=-1) == 0
    return table / table.sum(axis=-1, keepdims=True)


def random_nodes(rng, count, *, zeros=0.25, arcs=0.35, sizes=(1, 2, 2, 2, 3, 3, 4), before=(), prefix="N"):
    nodes = list(before)
    for number in range(count):
        parents = [node for node in nodes if rng.random() < arcs][-3:]
        rng.shuffle(parents)
        states = [f"s{i}" for i in range(rng.choice(sizes))]
        table = random_table(rng, [*(len(parent.states) for parent in parents), len(states)], zeros)
        nodes.append(bn.Chance(f"{prefix}{number}", states, [parent.name for parent in parents], table))
    return nodes


def random_network(rng, count=None, **options):
    """Has zeros, one-state nodes and often disconnected parts, and lists its nodes in any order."""
    nodes = random_nodes(rng, count or rng.integers(1, 9), **options)
    rng.shuffle(nodes)
    return bn.Network(nodes)


def random_utility(rng, name, parents):
    table = rng.normal(size=[len(parent.states) for parent in parents]).round(2) * 10
    return bn.Utility(name, [parent.name for parent in parents], table)


def random_decision_network(rng, count=5, observed=0.2, **options):
    """One decision D, with nodes N before it, a consequence C0 after it, and two utilities."""
    nodes = random_nodes(rng, count, **{"sizes": (2, 2, 3), **options})
    decision = bn.Decision("D", ["a", "b", "c"], [node.name for node in nodes if rng.random() < observed])
    effect = bn.Chance("C0", parents=["D", "N0"], table=random_table(rng, [3, len(nodes[0].states), 2]))
    utilities = [random_utility(rng, "U", [nodes[1], decision, nodes[2]]), random_utility(rng, "V", [effect])]
    return bn.Network([*nodes, decision, effect, *utilities])


def random_evidence(rng, net, names=None, share=0.4, set_belief=True):
    """Has all four kinds, with at most one set belief, and may be impossible."""
    evidence = {}
    for name in rng.permutation(variables(net) if names is None else names).tolist():
        states, kind = net[name].states, rng.integers(6)
        if rng.random() > share:
            continue
        if kind == 0 and len(states) > 1:
            evidence[name] = bn.RuledOut(states[rng.integers(len(states))])
        elif kind == 1:
            evidence[name] = bn.Likelihood((random_table(rng, [len(states)]) * 7).tolist())
        elif kind == 2 and set_belief:
            evidence[name], set_belief = bn.SetBelief(random_table(rng, [len(states)]).tolist()), False
        else:
            evidence[name] = states[rng.integers(len(states))]
    return evidence


def possible_evidence(rng, net, names=None, **options):
    while not weighted_joint(net, evidence := random_evidence(rng, net, names, **options)).any():
        pass
    return evidence

"""Nodes, networks, evidence and odds: immutable values that are valid once constructed."""

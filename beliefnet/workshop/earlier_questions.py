"""Finding which questions an exercise had when it was answered, from nothing but its version then.

Answer files of format 1 hold one hash of the network and the whole list of questions. A list that gives the same
hash is that list, so likely lists are tried: the present questions less some, in another order, or with one more.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache

from beliefnet.model.network import Network

MOST_LISTS = 20_000  # of each of the three kinds
MOST_FINDINGS = 3


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def say_asked(keyword: str, hypothesis: object, nodes: object, given: object, do: object) -> str:
    """Write what a question asks. Saved versions are hashes of this text, so it must never change."""
    return repr((keyword, hypothesis, nodes, given, do))


def version_of(numbers: str, asked: Sequence[str]) -> str:
    return short_hash(f"{numbers}[{', '.join(asked)}]")


def question_versions_of(numbers: str, asked: Sequence[str]) -> tuple[str, ...]:
    return tuple(short_hash(f"{numbers}{each}{asked[:index].count(each)}") for index, each in enumerate(asked))


def plain_questions(network: Network) -> tuple[str, ...]:
    """Return the simplest questions that could be asked of a network, with the fewest findings first."""
    states = [(node.name, state) for node in network.nodes if node.kind != "utility" for state in node.states]
    subjects = [(keyword, each, ()) for keyword in ("belief", "threshold", "pool") for each in states]
    values = [("value", None, (node.name,)) for node in network.nodes if node.kind == "chance"]
    asked = (
        say_asked(*subject, dict(given), {})
        for count in range(MOST_FINDINGS + 1)
        for given in itertools.permutations(states, count)
        if len(dict(given)) == count
        for subject in (*subjects, ("choice", None, ()), *values)
    )
    return tuple(itertools.islice(asked, MOST_LISTS))


def _likely_lists(asked: tuple[str, ...], removable: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    sizes = range(len(asked), 0, -1)
    for lists in (
        (each for size in sizes for each in itertools.combinations(asked, size)),
        (each for size in sizes for each in itertools.permutations(asked, size)),
        ((*asked[:place], gone, *asked[place:]) for gone in removable for place in range(len(asked) + 1)),
    ):
        yield from itertools.islice(lists, MOST_LISTS)


@lru_cache(maxsize=256)
def earlier_question_versions(
    version: str, numbers: str, asked: tuple[str, ...], removable: tuple[str, ...]
) -> tuple[str, ...]:
    """Return the versions of the questions that an exercise had at `version`, or nothing if they cannot be told."""
    found = (each for each in _likely_lists(asked, removable) if version_of(numbers, each) == version)
    return question_versions_of(numbers, next(found, ()))

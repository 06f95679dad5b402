"""Reading an exercise: a network file with a story, questions, and numbers that a seed can vary."""

import hashlib
import math
import operator
import random
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from beliefnet.formats import toml
from beliefnet.formats.files import FilePath, load, naming_file
from beliefnet.model.errors import BeliefNetError, FileError
from beliefnet.model.names import Names, first_repeat, listing, several
from beliefnet.model.network import Network
from beliefnet.model.nodes import NO_TEXTS
from beliefnet.model.odds import read_number, read_probability
from beliefnet.model.rules import read_by_rules
from beliefnet.model.stated_conditions import stated_conditions
from beliefnet.workshop.belief_questions import Belief, Pool
from beliefnet.workshop.decision_questions import Choice, Threshold, Value
from beliefnet.workshop.questions import Question

BUILT_IN = Path(__file__).with_name("exercises")
OWN_KEYS = ("topic", "story", "lesson", "checks", "numbers", "network", "question")
KINDS: Mapping[str, Any] = {kind.keyword: kind for kind in (Belief, Pool, Threshold, Choice, Value)}
QUESTION_KEYS = Names(["name", "text", "given", "do", *KINDS], "a key of a question")
COMPARISONS: Mapping[str, Callable[[float, float], bool]] = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
WANTED: Mapping[type, str] = {str: "text in quotes", list: "a list", dict: 'entries such as { Rain = "yes" }'}
MOST_DRAWS = 300


@dataclass(frozen=True, eq=False)
class Exercise:
    """A story with its network and questions, as `exercises` returns it.

    Attributes
    ----------
    name : str
        The file's name, without its leading number and its suffix.
    number : int or None
        Its place in the list of exercises, the same on paper and on screen. None for a file outside that list.
    seed : int or None
        The seed that drew its numbers.
    title, story : str
        What is read before the questions.
    topic, lesson : str
        What it teaches. They can give the answers away, so are shown only afterwards.
    network : Network
        The network from which every answer is computed.
    questions : tuple of Question

    Examples
    --------
    >>> exercises(["explaining_away"])[0].heading
    '7. The wet grass'
    """

    name: str
    number: int | None
    seed: int | None
    title: str
    topic: str
    story: str
    lesson: str
    network: Network
    questions: tuple[Question, ...]

    @cached_property
    def _numbers_text(self) -> str:
        network = self.network
        wording: dict[str, Any] = {"label": "", "note": "", "position": None, "phrases": NO_TEXTS, "values": None}
        # Answer files hold versions made from the text of format 1, in which the first state was the present one.
        text = toml.write(Network(node.with_checked(**wording) for node in network.nodes))
        text = re.sub(r"^present = .*\n", "", text.replace(f"format = {toml.FORMAT}", "format = 1", 1), flags=re.M)
        for node in read_by_rules(network.nodes):
            present = network.state_index[network.index[node.name]].present
            text += "" if present == node.states[:1] else f"{node.name} {present}"
        return text

    @cached_property
    def _asked(self) -> tuple[str, ...]:
        return tuple(
            repr((q.keyword, q.hypothesis, getattr(q, "nodes", ()), dict(q.given), dict(q.do))) for q in self.questions
        )

    @cached_property
    def version(self) -> str:
        """A hash of what is asked, but not of its wording, so that guesses are never set against other answers."""
        return hashlib.sha256(f"{self._numbers_text}[{', '.join(self._asked)}]".encode()).hexdigest()[:12]

    @cached_property
    def question_versions(self) -> tuple[str, ...]:
        """A hash for each question, of the network's numbers and of what that question alone asks."""
        return tuple(
            hashlib.sha256(f"{self._numbers_text}{each}{self._asked[:index].count(each)}".encode()).hexdigest()[:12]
            for index, each in enumerate(self._asked)
        )

    @property
    def heading(self) -> str:
        return f"{self.number}. {self.title}" if self.number else self.title

    @property
    def takeaway(self) -> str:
        return ". ".join(filter(None, [self.topic, self.lesson]))

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", self.story.strip())]


def exercise_paths(folder: FilePath | None = None) -> dict[str, Path]:
    """Return the built-in files and then the folder's, in the order of their names, less any leading number."""
    paths = sorted(BUILT_IN.glob("*.toml"))
    if folder is not None:
        if not (own := sorted(Path(folder).expanduser().glob("*.toml"))):
            raise FileError(f"{folder}: it is not a folder with .toml files in it.")
        paths += own
    return {_name_of(path): path for path in paths}


def _name_of(path: Path) -> str:
    return re.sub(r"^\d+[_ -](?=.)", "", path.stem)


def exercises(names: Iterable[str] = (), *, seed: int | None = None, folder: FilePath | None = None) -> list[Exercise]:
    """Read workshop exercises, each a story, a network and some questions.

    Parameters
    ----------
    names : iterable of str, optional
        Names, numbers, or paths of ``.toml`` files. By default, every exercise, in order.
    seed : int, optional
        Draws other numbers for each story, among those that keep its lesson true. By default, the usual numbers.
    folder : str or path, optional
        A folder of your own exercises, which follow the built-in ones.

    Returns
    -------
    list of Exercise

    Raises
    ------
    FileError
        If a file or the folder is at fault. It names the file and the question.
    BeliefNetError
        If a name is not an exercise's.

    Examples
    --------
    >>> (exercise,) = exercises(["odds_form"])
    >>> round(exercise.questions[0].answer, 4)
    0.7692
    """
    known = exercise_paths(folder)
    numbered = {str(number): path for number, path in enumerate(known.values(), start=1)}
    chosen = [
        Path(name)
        if name.lower().endswith(".toml")
        else numbered.get(name) or known[Names(list(known), "an exercise").match(name)]
        for name in map(str, several(names))
    ]
    numbers = {path: int(number) for number, path in numbered.items()}
    return [replace(_read(path, seed), number=numbers.get(path)) for path in chosen or known.values()]


def readable_exercises(
    names: Iterable[str] = (), *, seed: int | None = None, folder: FilePath | None = None
) -> tuple[list[Exercise], list[str]]:
    """Return the exercises that can be read, and a message for each file left out. One asked for by name raises."""
    if names := list(several(names)):
        return exercises(names, seed=seed, folder=folder), []
    found, left_out = [], []
    for number, path in enumerate(exercise_paths(folder).values(), start=1):
        try:
            found.append(replace(_read(path, seed), number=number))
        except BeliefNetError as error:
            left_out.append(f"Left out {error}")
    return found, left_out


def _read(path: Path, seed: int | None) -> Exercise:
    """With no seed, each number takes its first value. With one, they are drawn until the checks hold."""
    with naming_file(path):
        document = toml.parse(path.expanduser().read_bytes(), OWN_KEYS)
        choices = {
            name: list(map(str, values if isinstance(values, list) else [values]))
            for name, values in _typed(document.pop("numbers", {}), dict, "numbers").items()
        }
        if empty := [name for name, values in choices.items() if not values]:
            raise FileError(f"the number {empty[0]} has no values.")
        firsts = {name: values[0] for name, values in choices.items()}
        exercise, failed = _built(path, seed, document, firsts)
        if path.parent != BUILT_IN:
            _try_each_value(path, document, choices, exercise)
        if failed:
            answers = listing(f"{each.name} = {each.say(each.answer)}" for each in exercise.questions)
            raise FileError(f"the check '{failed}' does not hold with the first numbers: {answers}.")
        draw = random.Random(f"{exercise.name} {seed}").random  # the one method that no Python release changes
        for _ in range(0 if seed is None else MOST_DRAWS):
            numbers = {name: values[int(draw() * len(values))] for name, values in choices.items()}
            with naming_file(f"with {listing(map(' = '.join, numbers.items()))}"):
                exercise, failed = _built(path, seed, document, numbers)
            if not failed:
                break
        if failed:
            raise FileError(f"checks such as '{failed}' failed in {MOST_DRAWS} draws. Offer numbers that suit them.")
        return exercise


def _try_each_value(path: Path, document: dict[str, Any], choices: Mapping[str, list[str]], usual: Exercise) -> None:
    """Find now the faults that only some seeds would meet."""
    firsts = {name: values[0] for name, values in choices.items()}
    for name, values in choices.items():
        versions = {usual.version}
        for value in values[1:]:
            with naming_file(f"with {name} = {value}"):
                versions.add(_built(path, None, document, firsts | {name: value})[0].version)
        if len(set(values)) > len(versions) == 1:
            raise FileError(
                f"{{{name}}} varies, but the network does not use it, so the story and the key would differ."
            )


def _typed(value: Any, kind: type, key: str) -> Any:
    if not isinstance(value, kind):
        wanted = WANTED[kind]
        raise FileError(f"`{key}` is missing." if value is None else f"`{key}` must be {wanted}, not {value!r}.")
    return value


def _filled(value: Any, numbers: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(entry, numbers) for key, entry in value.items()}
    if isinstance(value, list):
        return [_filled(entry, numbers) for entry in value]
    if not isinstance(value, str):
        return value
    return re.sub(
        r"\{(\w+)\}", lambda found: numbers[Names(list(numbers), "one of the numbers").match(found[1])], value
    )


def _built(path: Path, seed: int | None, template: dict[str, Any], numbers: Mapping[str, str]) -> tuple[Exercise, str]:
    """Return the exercise with these numbers, and the first check that fails, if any does."""
    document = _filled({key: value for key, value in template.items() if key != "question"}, numbers)
    if "network" in document:
        if document.keys() & {"chance", "decision", "utility", *toml.PARAMETER_KEYS}:
            raise FileError("give either `network` or nodes, not both.")
        source = _typed(document["network"], str, "network")
        network = load(path.parent / source if Path(source).suffix else source)
    else:
        network = toml.network_from(document)
    if uncertain := network.parameters.uncertain:
        raise FileError(
            f"an exercise is worked out by hand, so give a number, and not a distribution, for {listing(uncertain)}."
        )
    if conditions := stated_conditions(network):
        raise FileError(f"an exercise cannot follow conditions on tests or options, and here {conditions[0]}.")
    network = network.base_case
    if not (entries := template.get("question")) or not isinstance(entries, list):
        raise FileError("it has no questions. Head each with [[question]].")
    questions = []
    for number, entry in enumerate(entries, start=1):
        with naming_file(f"question {number}"):
            questions.append(_question(network, f"q{number}", _filled(_typed(entry, dict, "question"), numbers)))
    if repeated := first_repeat([*numbers, *(each.name for each in questions)]):
        raise FileError(f"'{repeated}' names two of the questions and numbers.")
    title, story = (_typed(document.get(key), str, key) for key in ("title", "story"))
    topic, lesson = (" ".join(_typed(document.get(key, ""), str, key).split()) for key in ("topic", "lesson"))
    values = {**numbers, **{each.name: each.answer for each in questions}}
    failed = (check for check in _typed(document.get("checks", []), list, "checks") if not _holds(str(check), values))
    return Exercise(_name_of(path), None, seed, title, topic, story, lesson, network, tuple(questions)), next(
        failed, ""
    )


def _question(network: Network, name: str, entry: dict[str, Any]) -> Question:
    entry = QUESTION_KEYS.respell(entry)
    if len(asked := [key for key in entry if key in KINDS]) != 1:
        raise FileError(f"it needs exactly one of {listing(KINDS, 'or')}.")
    kind, subject = KINDS[asked[0]], entry[asked[0]]
    given, do = (
        {f.node: f.typed for f in network.findings({n: toml.read_evidence(each) for n, each in findings.items()})}
        for findings in (_typed(entry.get(key, {}), dict, key) for key in ("given", "do"))
    )
    own: tuple[Any, ...] = ()
    if kind is Value:
        own = (tuple(map(network.index.match, subject if isinstance(subject, list) else [subject])),)
    elif kind is not Choice:
        if len(_typed(subject, dict, asked[0])) != 1:
            raise FileError(f"`{asked[0]}` names one node and its state.")
        (finding,) = network.findings({node: str(state) for node, state in subject.items()})
        own = finding.node, finding.typed
    text = " ".join(_typed(entry.get("text"), str, "text").split())
    question: Question = kind(network, str(entry.get("name", name)), text, given, do, *own)
    _ = question.answer  # so that a fault shows now, and not in front of a room
    if isinstance(question, Choice) and question.decision != network.index.match(subject):
        raise FileError(f"the next decision is {question.decision}, not {subject}.")
    return question


def _holds(check: str, values: Mapping[str, Any]) -> bool:
    """A check compares two sums, such as `both > first + second + 5%`, or says which option a choice is."""
    with naming_file(f"the check '{check}'"):
        if len(parts := [part.strip() for part in re.split("([<>=])", check)]) != 3:
            raise FileError("it needs exactly one of <, > or =.")
        left, sign, right = parts
        if sign == "=" and isinstance(values.get(left), str) and not re.search(r"\d", values[left]):
            return bool(values[left] == right)
        gap = _sum(left, values) - _sum(right, values)
        return COMPARISONS[sign](0 if math.isclose(gap, 0, abs_tol=1e-12) else gap, 0)


def _sum(side: str, values: Mapping[str, Any]) -> float:
    def amount(term: str) -> float:
        if term.isidentifier():
            term = str(values[Names(list(values), "a question or a number").match(term)])
        return read_probability(term) if re.search("[%:/]", term) else read_number(term)

    return sum(math.prod(amount(factor.strip()) for factor in term.split("*")) for term in side.split("+"))

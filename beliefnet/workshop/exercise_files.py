"""Reading an exercise: a network file with a story, questions, and numbers that a seed can vary."""

import itertools
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from beliefnet.formats import toml
from beliefnet.formats.files import FilePath, load, naming_file
from beliefnet.model.errors import BeliefNetError, FileError
from beliefnet.model.names import Names, first_repeat, listing, several
from beliefnet.model.network import Network
from beliefnet.model.nodes import NO_TEXTS
from beliefnet.model.odds import reading_in_binary
from beliefnet.model.rules import read_by_rules
from beliefnet.model.stated_conditions import stated_conditions
from beliefnet.workshop.belief_questions import Belief, Pool
from beliefnet.workshop.decision_questions import Choice, Threshold, Value
from beliefnet.workshop.earlier_questions import question_versions_of, say_asked, version_of
from beliefnet.workshop.exercise_checks import holds
from beliefnet.workshop.exercise_listing import BUILT_IN, Listed, chosen_files, listed_files
from beliefnet.workshop.main_slips import count_rewarded
from beliefnet.workshop.questions import Question

OWN_KEYS = ("topic", "story", "lesson", "checks", "numbers", "network", "question")
KINDS: Mapping[str, Any] = {kind.keyword: kind for kind in (Belief, Pool, Threshold, Choice, Value)}
QUESTION_KEYS = Names(["name", "text", "given", "do", *KINDS], "a key of a question")
WANTED: Mapping[type, str] = {str: "text in quotes", list: "a list", dict: 'entries such as { Rain = "yes" }'}
MOST_DRAWS = 300
DRAWS_TO_COMPARE = 8


@dataclass(frozen=True, eq=False)
class Exercise:
    """A story with its network and questions, as `exercises` returns it.

    Attributes
    ----------
    name : str
        The file's name, without its suffix, and without its leading number unless another file would then share it.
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
    _file: Listed = field(repr=False)
    _draws: Callable[[], Iterator["Exercise"]] = field(repr=False)  # under its seed, all that pass its checks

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
            say_asked(q.keyword, q.hypothesis, getattr(q, "nodes", ()), dict(q.given), dict(q.do))
            for q in self.questions
        )

    @cached_property
    def version(self) -> str:
        """A hash of what is asked, but not of its wording, so that guesses are never set against other answers."""
        return version_of(self._numbers_text, self._asked)

    @cached_property
    def question_versions(self) -> tuple[str, ...]:
        """A hash for each question, of the network's numbers and of what that question alone asks."""
        return question_versions_of(self._numbers_text, self._asked)

    @cached_property
    def _other_draws(self) -> tuple["Exercise", ...]:
        """What its seed may have shown before, since which draw suits depends on the questions that there are."""
        drawn = {each.version: each for each in itertools.islice(self._draws(), DRAWS_TO_COMPARE)}
        return tuple(each for version, each in drawn.items() if version != self.version)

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
    """Return the built-in files and then the folder's, each by its exercise's name."""
    return {file.name: file.path for file in listed_files(folder)}


def exercises(names: Iterable[str] = (), *, seed: int | None = None, folder: FilePath | None = None) -> list[Exercise]:
    """Read workshop exercises, each a story, a network and some questions.

    Parameters
    ----------
    names : iterable of str, optional
        Names, numbers, or paths of ``.toml`` files. By default, every exercise, in order.
    seed : int, optional
        Draws other numbers for each story, among those that keep its lesson true and under which no question's main
        slip is marked right. By default, the usual numbers.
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
    return [_read(file, seed) for file in chosen_files(names, folder)]


def readable_exercises(
    names: Iterable[str] = (), *, seed: int | None = None, folder: FilePath | None = None
) -> tuple[list[Exercise], list[str]]:
    """Return the exercises that can be read, and a message for each file left out. One asked for by name raises."""
    if names := list(several(names)):
        return exercises(names, seed=seed, folder=folder), []
    found, left_out = [], []
    try:
        files = listed_files(folder)
    except FileError as error:
        files, left_out = listed_files(None), [f"Left out {error}"]
    for file in files:
        try:
            found.append(_read(file, seed))
        except BeliefNetError as error:
            left_out.append(f"Left out {error}")
    return found, left_out


def _read(file: Listed, seed: int | None) -> Exercise:
    """With no seed, each number takes its first value. With one, they are drawn until they suit."""
    with naming_file(file.path):
        content = file.path.expanduser().read_bytes()
        template = _Template(file, content)
        usual, failed = _built(template, seed, template.firsts)
        if file.path.parent != BUILT_IN:
            template.try_each_value(usual)
        if failed:
            answers = listing(f"{each.name} = {each.say(each.answer)}" for each in usual.questions)
            raise FileError(f"the check '{failed}' does not hold with the first numbers: {answers}.")
        if seed is None:
            return usual

        def other_draws() -> list[tuple[Question, ...]]:
            return [usual.questions, *_sample(file, content, usual.version)]

        rewarded: dict[Exercise, int] = {}
        for drawn in template.draws(seed):
            rewarded[drawn] = count_rewarded(drawn.questions, other_draws)
            if not rewarded[drawn]:
                break
        return min(rewarded, key=rewarded.__getitem__)  # a file may offer no numbers that suit every question


class _Template:
    """An exercise's file, before its numbers are chosen."""

    def __init__(self, file: Listed, content: bytes) -> None:
        self.file, self.document = file, toml.parse(content, OWN_KEYS)
        self.choices = {
            name: list(map(str, values if isinstance(values, list) else [values]))
            for name, values in _typed(self.document.pop("numbers", {}), dict, "numbers").items()
        }
        if empty := [name for name, values in self.choices.items() if not values]:
            raise FileError(f"the number {empty[0]} has no values.")
        self.firsts = {name: values[0] for name, values in self.choices.items()}

    def draws(self, seed: int | None) -> Iterator[Exercise]:
        """Yield each different draw that passes the checks, in an order that printed sheets depend on."""
        if seed is None:
            return
        draw = random.Random(f"{self.file.short_name} {seed}").random  # the one method that no Python release changes
        drawn = (tuple(each[int(draw() * len(each))] for each in self.choices.values()) for _ in range(MOST_DRAWS))
        any_passed, failed = False, ""
        for values in dict.fromkeys(drawn):
            numbers = dict(zip(self.choices, values, strict=True))
            try:
                with naming_file(f"with {listing(map(' = '.join, numbers.items()))}"):
                    exercise, failed = _built(self, seed, numbers)
            except BeliefNetError:
                if any_passed:  # looking for better numbers must not spoil a seed that has some
                    continue
                raise
            if not failed:
                any_passed = True
                yield exercise
        if not any_passed:
            raise FileError(f"checks such as '{failed}' failed in {MOST_DRAWS} draws. Offer numbers that suit them.")

    def try_each_value(self, usual: Exercise) -> None:
        """Find now the faults that only some seeds would meet."""
        for name, values in self.choices.items():
            versions = {usual.version}
            for value in values[1:]:
                with naming_file(f"with {name} = {value}"):
                    versions.add(_built(self, None, self.firsts | {name: value})[0].version)
            if len(set(values)) > len(versions) == 1:
                raise FileError(
                    f"{{{name}}} varies, but the network does not use it, so the story and the key would differ."
                )


@lru_cache(maxsize=64)
def _sample(file: Listed, content: bytes, _version: str) -> list[tuple[Question, ...]]:
    """Return the questions under a few draws, the same for every seed. The version covers a network in another file."""
    try:
        return [each.questions for each in itertools.islice(_Template(file, content).draws(0), DRAWS_TO_COMPARE)]
    except BeliefNetError:  # a fault of that seed, which is reported to whoever uses it
        return []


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


@reading_in_binary()  # versions, which answer files hold, are hashes of the numbers as so read
def _built(template: _Template, seed: int | None, numbers: Mapping[str, str]) -> tuple[Exercise, str]:
    """Return the exercise with these numbers, and the first check that fails, if any does."""
    file = template.file
    document = _filled({key: value for key, value in template.document.items() if key != "question"}, numbers)
    if "network" in document:
        if document.keys() & {"chance", "decision", "utility", *toml.PARAMETER_KEYS}:
            raise FileError("give either `network` or nodes, not both.")
        source = _typed(document["network"], str, "network")
        network = load(file.path.parent / source if Path(source).suffix else source)
    else:
        network = toml.network_from(document)
    if uncertain := network.parameters.uncertain:
        raise FileError(
            f"an exercise is worked out by hand, so give a number, and not a distribution, for {listing(uncertain)}."
        )
    if conditions := stated_conditions(network):
        raise FileError(f"an exercise cannot follow conditions on tests or options, and here {conditions[0]}.")
    network = network.in_plain_numbers
    if not (entries := template.document.get("question")) or not isinstance(entries, list):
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
    failed = (check for check in _typed(document.get("checks", []), list, "checks") if not holds(str(check), values))
    draws = partial(template.draws, seed)
    exercise = Exercise(
        file.name, file.number, seed, title, topic, story, lesson, network, tuple(questions), file, draws
    )
    return exercise, next(failed, "")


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

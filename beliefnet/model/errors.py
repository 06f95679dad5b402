"""Everything that beliefnet raises or warns of."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class BeliefNetError(Exception):
    """The root of all beliefnet's errors. The message is meant to be shown to the user as it is.

    Examples
    --------
    >>> import beliefnet as bn
    >>> try:
    ...     bn.Network([bn.Chance("Rain", table=[0.5, 0.6])])
    ... except bn.BeliefNetError as error:
    ...     print(type(error).__name__)
    NetworkError
    """


class NetworkError(BeliefNetError, ValueError):
    """A node, table or network is not valid.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.Network([bn.Chance("Rain", table=[0.5, 0.6])])
    Traceback (most recent call last):
    beliefnet.model.errors.NetworkError: ...1.1...
    """


class FileError(BeliefNetError):
    """A file cannot be read or written.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.load("missing.xdsl")
    Traceback (most recent call last):
    beliefnet.model.errors.FileError: missing.xdsl: ...
    """


class UnknownNameError(BeliefNetError, KeyError):
    """A name matches none of the choices, or several.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.load("sprinkler")["Rian"]
    Traceback (most recent call last):
    beliefnet.model.errors.UnknownNameError: ...Did you mean 'Rain'?...
    """

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put it in quotes


class EvidenceError(BeliefNetError, ValueError):
    """A finding is malformed, or cannot be entered.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.beliefs(bn.load("sprinkler"), {"Rain": bn.Likelihood([1, 2, 3])})
    Traceback (most recent call last):
    beliefnet.model.errors.EvidenceError: ...
    """


class ImpossibleEvidenceError(EvidenceError):
    """The evidence has probability zero.

    Parameters
    ----------
    message : str
        What to show the user.
    nodes : iterable of str
        The nodes whose findings clash, kept as the tuple `nodes`.

    Examples
    --------
    >>> import beliefnet as bn
    >>> try:
    ...     bn.beliefs(bn.load("asia"), {"smoke": "yes", "tub": "yes", "either": "no"})
    ... except bn.ImpossibleEvidenceError as error:
    ...     print(error.nodes)
    ('tub', 'either')
    """

    def __init__(self, message: str, nodes: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.nodes = tuple(nodes)


class QuestionError(BeliefNetError, ValueError):
    """The question has no answer on this network.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.decide(bn.load("sprinkler"))
    Traceback (most recent call last):
    beliefnet.model.errors.QuestionError: ...
    """


class JudgementError(BeliefNetError, ValueError):
    """Answers, forecasts or data cannot be used as they are.

    Examples
    --------
    >>> from beliefnet import judgement
    >>> judgement.Beta(-1, 2)
    Traceback (most recent call last):
    beliefnet.model.errors.JudgementError: ...
    """


class TooLargeError(BeliefNetError):
    """The work is past a stated limit, and was not started.

    Examples
    --------
    >>> import beliefnet as bn
    >>> pigs = bn.load("pigs")
    >>> bn.joint(pigs, list(pigs)[:40])
    Traceback (most recent call last):
    beliefnet.model.errors.TooLargeError: ...
    """


class PrecisionError(BeliefNetError):
    """The chosen engine cannot give this answer accurately.

    Examples
    --------
    >>> import beliefnet as bn
    >>> rare = bn.Network([bn.Chance("A", table=1e-250), bn.Chance("B", table=0.5)])
    >>> bn.beliefs(rare, {"A": "yes"}, engine="pgmpy")
    Traceback (most recent call last):
    beliefnet.model.errors.PrecisionError: ...
    """


class BeliefNetWarning(UserWarning):
    """The root of all beliefnet's warnings.

    Examples
    --------
    >>> import beliefnet as bn
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", bn.BeliefNetWarning)
    ...     bn.to_networkx(bn.load("umbrella"))
    Traceback (most recent call last):
    beliefnet.model.errors.ConversionWarning: A NetworkX graph has no time slices...
    """


class RoundingWarning(BeliefNetWarning):
    """Another program's table was visibly rounded, and has been rescaled to sum to 1.

    Examples
    --------
    >>> import warnings
    >>> import beliefnet as bn
    >>> import tempfile
    >>> from pathlib import Path
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     with tempfile.TemporaryDirectory() as folder:
    ...         _ = Path(folder, "die.uai").write_text("BAYES 1 3 1 1 0 3 0.33 0.33 0.33")
    ...         die = bn.load(Path(folder, "die.uai"))
    >>> caught[0].category.__name__
    'RoundingWarning'
    """


class UnusedColumnWarning(BeliefNetWarning):
    """A column of cases is not evidence, though its name is close to a node's.

    Examples
    --------
    >>> import warnings
    >>> import beliefnet as bn
    >>> import pandas as pd
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     found = bn.predict(bn.load("asia"), pd.DataFrame({"smoker": [20], "xray": ["yes"]}), ["lung"])
    >>> caught[0].category.__name__
    'UnusedColumnWarning'
    """


class ConversionWarning(BeliefNetWarning):
    """Something in a file or a network had to be changed, filled in or left out on its way in or out.

    Examples
    --------
    >>> import warnings
    >>> import beliefnet as bn
    >>> import tempfile
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     with tempfile.TemporaryDirectory() as folder:
    ...         bn.save(bn.load("sprinkler"), f"{folder}/lawn.bif")
    >>> print(caught[0].message)
    Rules were written out as tables: WetGrass.
    """


class ConvergenceWarning(BeliefNetWarning):
    """`fit` ran out of rounds of EM before the tables had settled.

    Examples
    --------
    >>> import warnings
    >>> import beliefnet as bn
    >>> import pandas as pd
    >>> lawn = bn.load("sprinkler")
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     fitted = bn.fit(lawn, pd.DataFrame({"WetGrass": ["yes"] * 9}), max_rounds=1)
    >>> caught[0].category.__name__
    'ConvergenceWarning'
    """


def attempt(answer: Callable[[], T]) -> T | BeliefNetError:
    """Return the answer, or else the error that says why there is none."""
    try:
        return answer()
    except BeliefNetError as error:
        return error


def about(subject: str, error: BeliefNetError) -> BeliefNetError:
    """Return the error that a part of a network gave, with that part's name in front."""
    return (TooLargeError if isinstance(error, TooLargeError) else NetworkError)(f"{subject}: {error}")


@contextlib.contextmanager
def naming(subject: str) -> Iterator[None]:
    try:
        yield
    except BeliefNetError as error:
        raise about(subject, error) from None

"""Everything that beliefnet raises or warns of."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


class BeliefNetError(Exception):
    """The root of all beliefnet's errors. The message is meant to be shown to the user as it is."""


class NetworkError(BeliefNetError, ValueError):
    """A node, table or network is not valid."""


class FileError(BeliefNetError):
    """A file cannot be read or written."""


class UnknownNameError(BeliefNetError, KeyError):
    """A name matches none of the choices, or several."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put it in quotes


class EvidenceError(BeliefNetError, ValueError):
    """A finding is malformed, or cannot be entered."""


class ImpossibleEvidenceError(EvidenceError):
    """The evidence has probability zero. `nodes` names the findings that clash."""

    def __init__(self, message: str, nodes: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.nodes = tuple(nodes)


class QuestionError(BeliefNetError, ValueError):
    """The question has no answer on this network."""


class JudgementError(BeliefNetError, ValueError):
    """Answers, forecasts or data cannot be used as they are."""


class TooLargeError(BeliefNetError):
    """The work is past a stated limit, and was not started."""


class PrecisionError(BeliefNetError):
    """The chosen engine cannot give this answer accurately."""


class BeliefNetWarning(UserWarning):
    """The root of all beliefnet's warnings."""


class RoundingWarning(BeliefNetWarning):
    """Another program's table was visibly rounded, and has been rescaled to sum to 1."""


class UnusedColumnWarning(BeliefNetWarning):
    """A column of cases is not evidence, though its name is close to a node's."""


class ConversionWarning(BeliefNetWarning):
    """Something in a file or a network had to be changed, filled in or left out on its way in or out."""


class ConvergenceWarning(BeliefNetWarning):
    """Fitting stopped before the tables had settled."""


def attempt(answer: Callable[[], T]) -> T | BeliefNetError:
    """Return the answer, or else the error that says why there is none."""
    try:
        return answer()
    except BeliefNetError as error:
        return error

"""The exercises on paper, and their worked key."""

from collections.abc import Iterable

from beliefnet.present.document import Document, Item
from beliefnet.present.html import escape, render_html
from beliefnet.present.html_page import Page
from beliefnet.present.network_drawing import draw_structure
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import COINCIDENCES, slips_near
from beliefnet.workshop.questions import Question

STYLE = """
@page { margin: 16mm }
@media print { body { font-size: 10.5pt; max-width: none; margin: 0; padding: 0 } }
body { max-width: 52em }
.opening, li, .blank, .lesson { break-inside: avoid }
.blank h2, .opening h2 { margin-bottom: .3em }
.opening { display: flow-root; break-after: avoid }
.opening img { float: right; max-width: 46% !important; max-height: 15em; margin: .3em 0 .3em 1.2em }
ol { padding-left: 1.6em; margin: .5em 0 }
li { margin: .7em 0 }
li::marker { font-weight: 700 }
.lines { display: flex; gap: .6em; margin-top: 1.1em; color: #55637a }
.lines i { flex: 1; border-bottom: 1px solid #8a94a3 }
.working { margin: .3em 0; padding-left: .9em; border-left: 3px solid #c9d1dc; font-size: .92em }
.lesson { padding: .5em .9em; background: #e8eef7 }
.blank table { width: 100%; margin-top: 1em; border-collapse: collapse }
.blank :is(td, th) { height: 2.3em; padding: 0 .5em; border: 1px solid #8a94a3; font-weight: 400 }
"""
GUIDE = "Guess first, and only then calculate. Write a chance in any way that you like: 30%, 0.3, 3/10, or odds of 3:7."
OWN_BELIEF = (
    "I believe that",
    "It is a case of this kind",
    "In such cases it is true this often",
    "I would as soon bet on it as on a draw that wins this often",
)
SIGNS = (
    "What I would expect to see if it were true, or if it were not",
    "Chance if true",
    "Chance if not",
    "Ratio",
    "Seen?",
)


def worksheet(exercises: Iterable[Exercise], *, answers: bool = False) -> Page:
    """Lay out exercises as a page to print, with room for guesses, or as their worked key.

    Parameters
    ----------
    exercises : iterable of Exercise
        What `exercises` returned.
    answers : bool, default False
        Give the key: each answer with its working and the usual mistakes, and each lesson.

    Returns
    -------
    Page
        One HTML page, which has `html` and `save`.

    Examples
    --------
    >>> from beliefnet.workshop import exercises
    >>> ["76.9%" in worksheet(exercises(["odds_form"]), answers=answers).html for answers in (False, True)]
    [False, True]
    """
    chosen = list(exercises)
    seeds = "".join(f" Seed {seed}." for seed in dict.fromkeys(each.seed for each in chosen) if seed is not None)
    body = f'<p class="guide">{"Every answer is exact." if answers else GUIDE}{seeds}</p>'
    body += "".join(_exercise(each, answers) for each in chosen)
    if answers:
        return Page.of("Reasoning with evidence: the key", body, STYLE)
    return Page.of("Reasoning with evidence", _lines("Name") + body + _own_belief(), STYLE)


def _lines(*labels: str) -> str:
    return f'<div class="lines">{"".join(f"{label}<i></i>" for label in labels)}</div>'


def _exercise(exercise: Exercise, answers: bool) -> str:
    opening = f"<h2>{escape(exercise.heading)}</h2>{draw_structure(exercise.network)._repr_html_()}"
    story = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in exercise.paragraphs)
    questions = "".join(f"<li>{_worked(each) if answers else _asked(each)}</li>" for each in exercise.questions)
    lesson = f'<p class="lesson">{escape(exercise.takeaway)}</p>' if answers and exercise.takeaway else ""
    whole = "" if answers else ' class="blank"'
    return f'<section{whole}><div class="opening">{opening}{story}</div><ol>{questions}</ol>{lesson}</section>'


def _asked(question: Question) -> str:
    choices = f" ({' / '.join(question.choices)})" if question.choices else ""
    return escape(question.text + choices) + _lines("My guess", "The answer")


def _worked(question: Question) -> str:
    working: Document = question.working()
    usual = [s for s in question.slips if s.name not in COINCIDENCES and s.name in slips_near(question, s.leads_to)]
    if usual:
        working = [
            *working,
            Item("Usual slips:", "; ".join(f"{question.say(s.leads_to)} ({s.name})" for s in usual[:3]) + "."),
        ]
    answer = escape(question.say(question.answer))
    return f'{escape(question.text)} <b>{answer}</b><div class="working">{render_html(working)}</div>'


def _own_belief() -> str:
    rows = (
        f"<tr>{''.join(f'<th>{heading}</th>' for heading in SIGNS)}</tr>" + f"<tr>{'<td></td>' * len(SIGNS)}</tr>" * 5
    )
    ending = _lines("Prior odds", "× the ratios of what I saw", "= new odds") + _lines("What I will look for next")
    lines = "".join(map(_lines, OWN_BELIEF))
    return f'<section class="blank"><h2>Test a belief of your own</h2>{lines}<table>{rows}</table>{ending}</section>'

"""The Workshop page's exercises: a guess, and then its marking and working beside a live canvas.

Each button acts on the step for which it was drawn, and on the guesses as they are when it is pressed. Meanwhile
another tab may have guessed, or the instructor may have changed the exercise's file.
"""

import secrets
from functools import partial

import streamlit as st

from beliefnet.model.errors import BeliefNetError
from beliefnet.present.document import Heading
from beliefnet.present.results import document_of
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.exercise_flow import ExerciseStep
from beliefnet.workspace import panels
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.work import Work
from screens import components, session
from screens.widgets import alert, focus, remembered, show
from screens.workshop_state import EXERCISE, PART, SEED, move_to, offer, store_answers, stored_answers

# Keys of this tab's session.
DRAWN, SENT, REMARK, CANVAS = "workshop/drawn", "workshop/sent", "workshop/remark", "workshop/canvas"

INCOMPLETE = "Some of the instructor's own exercises cannot be read, and are left out. The server's log says why."
WITHDRAWN = "This exercise's file has been removed or cannot be read now. You can finish it as it was."
CHANGED = "The instructor has just changed this exercise."


def part() -> None:
    asking, showing = st.columns(2, gap="large")
    with asking:
        choosing, notes = st.container(key="exercise-choice"), st.container(key="exercise-notes")
        with choosing:
            exercise, later, remarks = _choose()
        drawn, was_sent = st.session_state.get(DRAWN), st.session_state.pop(SENT, False)
        st.session_state[DRAWN] = exercise
        is_changed = drawn is not None and _is_revision(exercise, drawn)
        is_outdated = is_changed and was_sent
        step = _step(drawn if is_outdated and drawn else exercise)
        with notes:
            for remark in [*remarks, *([CHANGED] if is_changed and not was_sent else [])]:
                alert(remark, "note")
        heading = f"Question {step.index + 1} of {len(step.exercise.questions)}. {step.question.text}"
        show([*step.exercise.paragraphs], Heading(heading))
        if step.is_answered:
            _marking(step)
        else:
            _guess_form(step)
        if remark := st.session_state.pop(REMARK, None):
            alert(*remark)
        if is_outdated:
            alert(f"{CHANGED} This is the question as you saw it.", "note")
            st.button("Go on with the new version", type="primary")
        else:
            _buttons(step, later)
        if step.is_answered:
            st.subheader("The working", anchor=False)
            show(step.question.working())
    with showing:
        _canvas(step)


def _is_revision(exercise: Exercise, drawn: Exercise) -> bool:
    return (exercise.name, exercise.seed) == (drawn.name, drawn.seed) and exercise.version != drawn.version


def _choose() -> tuple[Exercise, list[Exercise], list[str]]:
    """Return the chosen exercise, those that follow it, and what there is to say about their files."""
    choosing, seeding = st.columns([4, 1], gap="xsmall")
    with seeding:
        advice = "Use the one on your worksheet. Your guesses under other seeds are kept."
        looks = {"value": None, "step": 1, "placeholder": "none", "help": advice}
        seed = remembered(st.number_input, "Seed", f"workshop/seed/{SEED}", SEED, **looks)
    exercises, is_complete = offer(seed)
    by_name, drawn = {each.name: each for each in exercises}, st.session_state.get(DRAWN)
    if drawn and (drawn.name, drawn.seed) == (st.session_state.get(EXERCISE), seed):
        by_name.setdefault(drawn.name, drawn)
    with choosing:
        titles = {name: each.heading for name, each in by_name.items()}
        name = remembered(
            st.selectbox, "Exercise", EXERCISE, exercises[0].name, options=list(titles), format_func=titles.get
        )
    if (exercise := by_name[name]) not in exercises:
        return exercise, [], [WITHDRAWN]
    return exercise, exercises[exercises.index(exercise) + 1 :], [] if is_complete else [INCOMPLETE]


def _place_key(exercise: Exercise) -> str:
    return f"workshop/{exercise.name}/{exercise.version}"


def _step(exercise: Exercise) -> ExerciseStep:
    """Each tab has its own place, which is never past the first question without a guess."""
    key = _place_key(exercise)
    place = st.session_state.get(key, session.saved_works().recall(key, 0))
    step = ExerciseStep.resume(exercise, stored_answers().guesses(exercise), place)
    st.session_state[key] = step.index
    return step


def _buttons(step: ExerciseStep, later: list[Exercise]) -> None:
    place = _place_key(step.exercise)

    def button(label: str, **options: object) -> None:
        # The key keeps a late second click from reaching the next question's button.
        st.button(label, key=f"{place}/{step.index}/{label}", **options)  # type: ignore[arg-type]

    with st.container(horizontal=True, key="exercise-buttons"):
        if following := step.following():
            button("Next question", type="primary", on_click=move_to, args=(place, following.index))
        elif step.is_answered and later:
            button("Next exercise", type="primary", on_click=move_to, args=(EXERCISE, later[0].name))
        elif step.is_answered:
            button("See my calibration", type="primary", on_click=move_to, args=(PART, "My calibration"))
        if step.can_retract:
            button("I mistyped", on_click=_retract, args=(step,))
        if step.index:
            button("Back", on_click=move_to, args=(place, step.index - 1))


def _guess_form(step: ExerciseStep) -> None:
    question, key = step.question, f"{_place_key(step.exercise)}/{step.index}"
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        if question.choices:
            st.selectbox("Your guess", question.choices, index=None, key=f"{key}/guess")
        else:
            st.text_input("Your guess", placeholder=question.hint, key=f"{key}/guess")
        st.form_submit_button("Guess", type="primary", on_click=_guess, args=(step, f"{key}/guess"))
    focus("Your guess", key, on_touch=False)  # a phone's keyboard would hide the story


def _guess(drawn: ExerciseStep, field: str) -> None:
    exercise, typed = drawn.exercise, st.session_state.get(field) or ""
    try:
        with session.saved_works().revising():
            answers = stored_answers()
            step = ExerciseStep.resume(exercise, answers.guesses(exercise), drawn.index)
            if step.index < drawn.index:
                remark = f"Your earlier guesses were taken back in another tab, so “{typed}” was not counted."
                st.session_state[REMARK] = remark, "note"
            elif not step.is_answered:
                answers.record(exercise, step.with_guess(typed).guesses)
                store_answers(answers)
            elif step.guesses[step.index] != typed:
                remark = f"You had already answered this. That guess stands, and “{typed}” was not counted."
                st.session_state[REMARK] = remark, "note"
        move_to(_place_key(exercise), step.index)
        st.session_state[SENT] = True
    except BeliefNetError as error:
        st.session_state[REMARK] = str(error), "refusal"


def _retract(drawn: ExerciseStep) -> None:
    exercise = drawn.exercise
    try:
        with session.saved_works().revising():
            answers = stored_answers()
            step = ExerciseStep.resume(exercise, answers.guesses(exercise), drawn.index)
            if step.guesses == drawn.guesses:
                answers.record(exercise, step.retracted().guesses)
                store_answers(answers)
            elif step.is_answered:
                st.session_state[REMARK] = "You have guessed again in another tab, so nothing was taken back.", "note"
    except BeliefNetError as error:
        st.session_state[REMARK] = str(error), "refusal"


def _marking(step: ExerciseStep) -> None:
    with st.container(border=True):
        show(document_of(step.marking))
    if step.lesson:
        alert(step.lesson, "done")


def _canvas(step: ExerciseStep) -> None:
    """What was clicked lasts while its question is in view and keeps its guess. Then the canvas starts afresh."""
    exercise, question = step.exercise, step.question
    key = f"{_place_key(exercise)}/{step.index}"
    last_key, was_answered, history_id = st.session_state.get(CANVAS, ("", False, ""))
    if key != last_key or (was_answered and not step.is_answered):
        components.unmount("canvas", history_id)
        history_id = f"{key}/{secrets.token_hex(4)}"
    st.session_state[CANVAS] = key, step.is_answered, history_id
    work = Work.on(exercise.network, question.given).with_inference(do=question.do, chosen=question.hypothesis)
    history = EditHistory(work)
    components.mount("canvas", history_id, lambda: history, partial(_describe, step))


def _describe(step: ExerciseStep, history: EditHistory) -> panels.CanvasData:
    withheld = step.withheld(history.work.inference.evidence, history.work.inference.do)
    return panels.canvas(
        history, fixed=True, concealed=not step.is_answered, ranked=step.is_finished, withheld=withheld
    )

// A participant's page: the question, a place to guess, and then the marking.

import { button, h, render, select } from "../canvas/dom.js";
import { Follower, pause, Refusal, request } from "./connection.js";
import { alertOf, intervalGuide, lessonOf, questionText, serverHtml, story } from "./parts.js";

const KEYS = { probability: ["%", ":", "/"], interval: ["-"] }; // which a phone's number pad lacks
const KEY_NAMES = { "%": "per cent", ":": "odds", "/": "fraction", "-": "minus" };
const SENDING_PATIENCE = 5000;

const unsent = JSON.parse(sessionStorage.getItem("unsent") ?? "[]"); // guesses that the room has not yet answered
let isSending = false;
let refusal = null;
let changing = null; // the question whose guess is being typed again
let lastField = null;
let drawn = {};

const follower = new Follower((seen) => `/state?${new URLSearchParams({ seen, poll: location.hash.slice(1) })}`, draw);

function placeOf({ poll, round }) {
  return `${poll} ${round}`;
}

function guess(question, typed) {
  unsent.push({ poll: question.poll, round: question.round, typed });
  refusal = null;
  sendUnsent();
  draw();
}

async function sendUnsent() {
  sessionStorage.setItem("unsent", JSON.stringify(unsent));
  if (isSending) return;
  isSending = true;
  while (unsent.length) {
    const [sent] = unsent;
    let view = null;
    try {
      view = await request("/guess", { method: "POST", body: JSON.stringify(sent), patience: SENDING_PATIENCE });
      changing = null;
    } catch (error) {
      if (!(error instanceof Refusal)) {
        await pause();
        continue;
      }
      refusal = error.message;
    }
    unsent.shift();
    sessionStorage.setItem("unsent", JSON.stringify(unsent));
    if (view) follower.take(view);
    else draw();
  }
  isSending = false;
}

function field(label, hint) {
  const typing = { inputmode: "decimal", autocomplete: "off", autocapitalize: "off", enterkeyhint: "send" };
  const onfocus = (event) => {
    lastField = event.target;
  };
  return h("label", null, label, h("input", { placeholder: hint, maxlength: 45, onfocus, ...typing }));
}

function key(character) {
  const type = (event) => {
    const input = lastField?.isConnected ? lastField : event.target.form.querySelector("input");
    input.setRangeText(character, input.selectionStart, input.selectionEnd, "end");
    input.focus();
  };
  // The field keeps the focus, and so the keyboard stays up.
  const onmousedown = (event) => event.preventDefault();
  return button(character, type, { class: "key", tabindex: -1, "aria-label": KEY_NAMES[character], onmousedown });
}

function form(question) {
  if (question.kind === "choice") {
    const choice = (option) =>
      button(option, () => guess(question, option), { "aria-pressed": String(option === question.guess) });
    return h("div", { class: "choices", key: placeOf(question) }, question.choices.map(choice));
  }
  const unit = question.unit ? ` (${question.unit})` : "";
  const fields =
    question.kind === "interval"
      ? [field(`Low end${unit}`), field(`High end${unit}`)]
      : [field("Your guess", question.hint)];
  const onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...event.target.querySelectorAll("input")];
    const empty = inputs.find((input) => !input.value.trim());
    if (empty) empty.focus();
    else guess(question, inputs.map((input) => input.value).join(" to "));
  };
  return h(
    "form",
    { key: placeOf(question), onsubmit },
    intervalGuide(question),
    h("div", { class: "fields" }, fields),
    h("div", { class: "row" }, (KEYS[question.kind] ?? []).map(key), h("button", { class: "primary wide" }, "Guess")),
  );
}

function status(question) {
  const waiting = unsent.findLast((each) => placeOf(each) === placeOf(question));
  if (waiting) return `Sending ${waiting.typed}…`;
  const first = question.first_guess ? `In the first round you said ${question.first_guess}. ` : "";
  const again =
    question.is_closed || question.marking ? "" : " It is open now: send your guess again to have it count.";
  if (question.is_late)
    return `${first}You said ${question.guess}, after the round closed, so it is not pooled.${again}`;
  if (question.marking) return question.guess ? first : "";
  if (question.guess) return `${first}Your guess is in: ${question.guess}.`;
  if (!question.is_closed) return first;
  return `${first}This round has closed.${question.takes_guess ? " You can still guess, for yourself." : ""}`;
}

function turnTo(poll) {
  location.hash = poll;
}

function exercisePicker(view) {
  const options = view.exercises.map((each) => [each.poll, each.heading]);
  return select("Exercise", options, view.exercises.find((each) => each.here).poll, turnTo);
}

function onward(view) {
  const next = view.next_is_another_exercise ? "Next exercise" : "Next question";
  return h(
    "div",
    { class: "row" },
    view.previous && button("Back", () => turnTo(view.previous)),
    view.next && view.question.marking && button(next, () => turnTo(view.next), { class: "primary wide" }),
  );
}

function questionScreen(view) {
  const { question } = view;
  const isTyping = !question.guess || question.kind === "choice" || changing === placeOf(question);
  const change = () => {
    changing = placeOf(question);
    draw();
    document.querySelector("input")?.focus();
  };
  const mark = () => guess({ ...question, round: question.to_mark.round }, question.to_mark.typed);
  return [
    view.exercises ? exercisePicker(view) : h("h1", null, question.heading),
    h("div", { class: "story" }, story(question)),
    questionText(question),
    h("div", null, question.takes_guess && isTyping && form(question)),
    alertOf(refusal),
    h("p", { class: "status", role: "status" }, status(question)),
    question.takes_guess && !isTyping && button("Change my guess", change),
    question.to_mark && h("div", { class: "row" }, button("See the answer", mark, { class: "primary wide" })),
    serverHtml(question.marking, { class: "marking" }),
    lessonOf(question.lesson),
    view.exercises && onward(view),
    serverHtml(question.working),
    question.marking && serverHtml(view.calibration),
  ];
}

function screen(view) {
  if (view.screen === "question") return questionScreen(view);
  const [heading, text] =
    view.screen === "waiting"
      ? ["You are in", "The first question will appear here. No name goes with your guesses."]
      : ["That is the end", view.calibration ? "" : "None of your guesses has been marked."];
  return [h("h1", null, heading), alertOf(refusal), h("p", null, text), serverHtml(view.calibration)];
}

function draw() {
  const { view, problem } = follower;
  const question = view?.question;
  const place = question && placeOf(question);
  // A refusal of what was typed goes with its question. One that comes as the question changes must be seen.
  if (place !== drawn.place && !unsent.length) refusal = null;
  // The address holds the place of someone at their own pace, through a guess and a reload.
  if (view?.exercises && !location.hash) history.replaceState(null, "", `#${question.poll}`);
  if (view && !view.exercises && location.hash) history.replaceState(null, "", "/");
  render(document.getElementById("page"), alertOf(problem, "connection"), h("main", null, view && screen(view)));
  if (place !== drawn.place) {
    const isSameStory = question?.picture && question.picture === drawn.picture;
    if (isSameStory) document.querySelector(".question").scrollIntoView({ block: "center" });
    else scrollTo(0, 0);
    if (matchMedia("(pointer: fine)").matches) document.querySelector("input")?.focus({ preventScroll: true });
  } else if (refusal !== drawn.refusal || question?.marking !== drawn.marking) {
    document.querySelector(refusal ? "main .refusal" : ".marking")?.scrollIntoView({ block: "nearest" });
  }
  drawn = { place, refusal, picture: question?.picture, marking: question?.marking };
}

addEventListener("hashchange", () => follower.refresh());
follower.refresh();
sendUnsent();

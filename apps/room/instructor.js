// The instructor's page, which is made to be projected.

import { button, h, render, select } from "../canvas/dom.js";
import { Controls } from "./controls.js";
import { askingForm } from "./open-question.js";
import { alertOf, intervalGuide, lessonOf, questionText, serverHtml, story } from "./parts.js";
import { filePicker, networkScreen, poolingForm } from "./projected-network.js";

const controls = new Controls(draw);
let isAsking = false;
let isListOpen = matchMedia("(min-width: 1000px)").matches;
let drawnPlace = null;

function people(count) {
  return `${count} ${count === 1 ? "person has" : "people have"}`;
}

function steer(command, fields) {
  isAsking = false;
  return controls.steer(command, fields);
}

function setAsking(asking) {
  isAsking = asking;
  draw();
}

function joining() {
  const addresses = controls.fetched("setup", controls.follower.problem)?.addresses ?? [];
  const chosen = addresses.find((each) => each.address === localStorage.getItem("address")) ?? addresses[0];
  return { addresses, chosen };
}

function joinScreen(view) {
  const { addresses, chosen } = joining();
  if (!chosen) return null;
  const choose = (address) => {
    localStorage.setItem("address", address);
    draw();
  };
  const options = addresses.map(({ address }) => [address, address]);
  const start = () => steer("pick", { poll: view.question?.poll ?? view.first });
  return h(
    "div",
    { class: "join" },
    h("img", { src: chosen.code, alt: "QR code of the room's address" }),
    h(
      "div",
      null,
      h("p", null, "Scan the code, or open"),
      h("h1", { class: "address" }, chosen.address),
      h("p", null, "No account and no name. Use the same network as this computer."),
      h("h2", { role: "status" }, `${people(view.joined)} joined`),
      chosen.address.startsWith("127.") && alertOf("Only this computer can reach that address.", "note"),
      options.length > 1 &&
        h(
          "p",
          { class: "small" },
          "If phones cannot reach it, try ",
          select("Address", options, chosen.address, choose),
        ),
      button(view.question ? "Back to the question" : "Ask the first question", start, { class: "primary" }),
    ),
  );
}

// Every button keeps its place whatever the stage, so that a late click does not land on another.
function roundButtons(view) {
  const { poll, round, shown, next, is_open_question: isOpenQuestion } = view.question;
  const show = (what) => () => steer("show", { poll, round, shown: what });
  const primary = (isNext) => (isNext ? "primary" : null);
  return h(
    "div",
    { class: "row" },
    button("Close and show the guesses", show("guesses"), {
      disabled: shown !== "nothing",
      class: primary(isOpenQuestion && shown === "nothing"),
    }),
    button("Reopen", show("nothing"), { disabled: shown !== "guesses" }),
    button("Second round", () => steer("second round", { poll }), { disabled: round === 2 || shown === "nothing" }),
    !isOpenQuestion && [
      button("Reveal the answer", show("answer"), { disabled: shown === "answer", class: primary(shown !== "answer") }),
      button("Next question", () => steer("pick", { poll: next }), {
        disabled: !next,
        class: primary(next && shown === "answer"),
      }),
    ],
  );
}

function questionScreen(view) {
  const { question } = view;
  const isOpen = question.shown === "nothing";
  const result = view.result_of && controls.fetched("result", view.result_of);
  const shown = result?.result_of === view.result_of ? result : null;
  const canPool = question.is_open_question && question.kind !== "choice" && question.answered > 0;
  const share = `width:${(100 * question.answered) / Math.max(1, view.joined)}%`;
  return [
    isOpen && h("h1", null, question.heading),
    h("div", { class: "story" }, isOpen && story(question)),
    questionText(
      isOpen
        ? question
        : { ...question, earlier: [], place: [question.heading, question.place].filter(Boolean).join(" · ") },
    ),
    isOpen && intervalGuide(question),
    isOpen && question.choices.length > 0 && h("p", null, question.choices.join(" · ")),
    isOpen && h("h2", { class: "count", role: "status" }, `${question.answered} of ${view.joined} have answered`),
    isOpen && h("div", { class: "meter" }, h("div", { style: share })),
    !isOpen && (shown ? serverHtml(shown.html) : h("p", null, "Counting…")),
    lessonOf(shown?.lesson),
    !isOpen && canPool && poolingForm(controls, question),
    shown?.working &&
      h("details", { key: question.poll }, h("summary", null, "Show the working"), serverHtml(shown.working)),
  ];
}

function summaryScreen(view) {
  const finish = view.finished ? "Phones show each person's own calibration." : "";
  return [
    h("h1", null, "How the room did"),
    serverHtml(controls.fetched("result", view.result_of)?.html) || h("p", null, "Counting…"),
    h("p", { class: "small" }, `These are first-round guesses. ${finish}`),
  ];
}

function questionList(view) {
  const entry = (poll, number) => {
    const stage = { nothing: "", guesses: " · closed", answer: " · revealed" }[poll.shown];
    const isCurrent = poll.poll === view.question?.poll;
    return h(
      "button",
      { type: "button", title: poll.text, "aria-current": isCurrent && "true", onclick: () => steer("pick", poll) },
      h("span", { class: "text" }, `${number + 1}. ${poll.text}`),
      h("span", { class: "tally" }, `${poll.answered || stage ? poll.answered : ""}${stage}`),
    );
  };
  const removeFiles = () => confirm("Take every handed-in file out of the room?") && steer("remove files");
  return h(
    "nav",
    { hidden: !isListOpen, "aria-label": "Questions" },
    h(
      "div",
      { class: "list" },
      view.groups.map((group) => [h("h3", null, group.heading), group.polls.map(entry)]),
    ),
    h(
      "div",
      { class: "row" },
      button("Save as CSV", () => controls.download("guesses.csv")),
      button("Save as a page", () => controls.download("room.html")),
      filePicker("Add files of answers", (files) => controls.handIn(files), { multiple: true }),
      view.handed_in > 0 && button(`Remove files (${view.handed_in})`, removeFiles),
    ),
  );
}

function header(view) {
  const tab = (text, screen, act = () => steer("project", { screen })) =>
    button(text, act, { "aria-pressed": String(!isAsking && view.screen === screen) });
  const toggleList = () => {
    isListOpen = !isListOpen;
    draw();
  };
  const paces = [
    ["led", "I pick the question"],
    ["own", "At their own pace"],
  ];
  return h(
    "header",
    null,
    button("Questions", toggleList, { "aria-expanded": String(isListOpen) }),
    tab("Join", "join"),
    tab("Question", "question", view.question ? undefined : () => steer("pick", { poll: view.first })),
    button("Ask your own", () => setAsking(true), { "aria-pressed": String(isAsking) }),
    tab("Network", "network"),
    tab("Finish", "summary", () => steer("finish")),
    select("Pace", paces, view.own_pace ? "own" : "led", (pace) => steer("pace", { own: pace === "own" })),
    h("span", { class: "joined" }, h("b", null, joining().chosen?.address), ` · ${view.joined} joined`),
  );
}

function screen(view) {
  if (isAsking) return askingForm(controls, () => setAsking(false));
  const screens = { join: joinScreen, question: questionScreen, summary: summaryScreen };
  return view.screen === "network" ? networkScreen(controls) : screens[view.screen](view);
}

function draw() {
  const { view, problem } = controls.follower;
  const place = view && `${isAsking} ${view.screen} ${view.question?.poll}`;
  const isFinishedQuestion = view?.finished && view.screen === "question";
  render(
    document.getElementById("page"),
    alertOf(problem, "connection"),
    view && [
      header(view),
      questionList(view),
      h(
        "main",
        { key: place, "aria-busy": String(controls.busy > 0) },
        alertOf(controls.refusal),
        alertOf(controls.notes.join(" "), "note"),
        alertOf(isFinishedQuestion && "The room has finished. Pick a question in the list to go on.", "note"),
        screen(view),
      ),
      h("footer", null, !isAsking && view.screen === "question" && roundButtons(view)),
    ],
  );
  if (place !== drawnPlace) {
    document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" });
    if (isAsking) document.querySelector("textarea").focus();
  }
  drawnPlace = place;
}

controls.follower.refresh();

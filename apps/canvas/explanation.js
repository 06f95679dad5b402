// Beside the graph: the odds ledger as a waterfall, its sentences, and what to observe next.

import { drawDiagnosis } from "./diagnosis.js";
import { bar, button, h, iconButton, select } from "./dom.js";
import { isUncertain } from "./quantities.js";

const percent = (share) => `${100 * share}%`;

function workOut(canvas) {
  return h(
    "p",
    {},
    "This network is slow to work out. ",
    button("Work it out", () => canvas.send("work_out")),
  );
}

function chooser(canvas, { hypothesis, states, chosen, isBound }) {
  const { data } = canvas;
  const nodes = data.names.filter(([, , kind]) => isUncertain(kind)).map(([name]) => [name, name]);
  if (data.time && !nodes.some(([name]) => name === hypothesis[0])) nodes.unshift([hypothesis[0], hypothesis[0]]);
  const choose = (node, state) => canvas.send("choose_hypothesis", { node, state });
  return h(
    "div",
    { class: "chooser" },
    h("b", {}, "Hypothesis"),
    select("Hypothesis", nodes, hypothesis[0], (node) => choose(node), { "data-focus": "hypothesis" }),
    isBound
      ? canvas.committing(`bound/${hypothesis[0]}`, hypothesis[1], "choose_hypothesis", (state) => ({ node: hypothesis[0], state }), {
          "aria-label": "Its bound or range",
          title: "A bound such as > 60, or a range such as 55 to 60",
          size: 10,
        })
      : ["=", select("Its state", states, hypothesis[1], (state) => choose(hypothesis[0], state))],
    h(
      "label",
      { class: "hint", title: "Pick a likely cause for me" },
      h("input", {
        type: "checkbox",
        checked: !chosen,
        onchange: () => (chosen ? choose(null) : choose(...hypothesis)),
      }),
      "auto",
    ),
  );
}

function crowd({ posterior, prior, hundredths, steps }) {
  const dot = (_, index) => h("i", { class: index < hundredths && "on" });
  return h(
    "div",
    { class: "verdict", "aria-live": "polite" },
    h("strong", {}, posterior.belief),
    h(
      "span",
      {},
      `${posterior.cases} such cases`,
      h("small", {}, steps.length ? `prior: ${prior.cases}` : "with no findings"),
    ),
    h("div", { class: "crowd", "aria-hidden": "true" }, Array.from({ length: 100 }, dot)),
  );
}

// A bar from the odds before a finding to those after it, on a scale of log odds.
function fall(even, from, to) {
  const span = `left:${percent(Math.min(from, to))};width:${percent(Math.abs(to - from))}`;
  return h(
    "div",
    { class: "fall" },
    h("i", { class: "even", style: `left:${percent(even)}` }),
    from === to ? h("i", { class: "level", style: span }) : h("i", { class: to > from ? "rise" : "drop", style: span }),
  );
}

function lighting(canvas, step) {
  const light = (path) => () => canvas.light(path);
  return { onpointerenter: light(step.path ?? []), onpointerleave: light([]) };
}

function waterfall(canvas, { steps, prior, even }) {
  const send = (name, args) => () => canvas.send(name, args);
  const figures = (row) => prior && [h("td", {}, row.odds), h("td", {}, row.belief)];
  const finding = (step, index) =>
    h(
      "tr",
      { "data-finding": step.node, ...lighting(canvas, step) },
      h("th", { scope: "row", title: step.text }, h("b", {}, index + 1), " ", step.text),
      prior && h("td", { title: step.cases }, fall(even, (steps[index - 1] ?? prior).place, step.place)),
      prior && h("td", {}, `× ${step.ratio}`),
      figures(step),
      h(
        "td",
        { class: "controls" },
        [
          ["↑", "earlier", -1],
          ["↓", "later", 1],
        ].map(([icon, word, by]) =>
          iconButton(icon, `Take ${step.text} ${word}`, steps[index + by] && send("reorder", { node: step.node, by }), {
            "aria-disabled": String(!steps[index + by]),
            "data-focus": `${word} ${step.node}`,
          }),
        ),
        iconButton("×", `Withdraw ${step.text}`, send("withdraw", { node: step.node })),
      ),
    );
  return h(
    "div",
    { class: "waterfall" },
    h(
      "table",
      { "aria-label": "Odds ledger" },
      prior &&
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            ["Finding", h("span", { style: `left:${percent(even)}` }, "1:1"), "Ratio", "Odds", "Belief", ""].map(
              (text) => h("th", {}, text),
            ),
          ),
        ),
      h(
        "tbody",
        {},
        prior &&
          h(
            "tr",
            {},
            h("th", {}, "Prior"),
            h("td", {}, fall(even, prior.place, prior.place)),
            h("td"),
            figures(prior),
            h("td"),
          ),
        steps.map(finding),
      ),
    ),
  );
}

function sentences(canvas, { steps, negligible }) {
  const item = (step, index) =>
    step.sentence &&
    h(
      "li",
      { value: index + 1, ...lighting(canvas, step) },
      step.effect !== "direct" && h("mark", {}, step.effect),
      ` ${step.sentence} `,
      h("small", {}, `Now ${step.cases}. ${step.pathText}`),
    );
  return h(
    "ol",
    { class: "sentences", tabindex: 0, "aria-label": "Why the odds moved" },
    steps.map(item),
    negligible && h("li", { class: "folded" }, h("mark", {}, "negligible"), ` ${negligible}`),
  );
}

function next(canvas, { subject, rows, why, waiting }) {
  const row = (each) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        button(each.name, () => canvas.goTo(each.name), { class: "link", title: each.name }),
      ),
      h("td", {}, bar(each.share)),
      h("td", {}, each.figure, each.remark && h("small", {}, each.remark)),
    );
  return h(
    "section",
    { class: "next" },
    h("h2", {}, "What to observe next ", h("small", {}, subject)),
    waiting && workOut(canvas),
    rows?.length > 0 && h("table", {}, h("tbody", {}, rows.map(row))),
    why && h("p", {}, why),
  );
}

function engine(canvas, { name, check }) {
  const engines = [
    ["compiled", "compiled (fast)"],
    ["pgmpy", "pgmpy"],
  ];
  const other = name === "pgmpy" ? "the compiled engine" : "pgmpy";
  return h(
    "footer",
    { class: "engine" },
    h("label", {}, "Engine ", select("Engine", engines, name, (engine) => canvas.send("choose_engine", { engine }))),
    button(`Check against ${other}`, () => canvas.send("check_with_other_engine")),
    check && h("p", { role: "status" }, check),
  );
}

// Only the panel scrolls, and not when a diagnosis or the parameters lead it.
export function revealLatestSentence({ root, data }) {
  const [panel, latest] = [root.querySelector("aside"), root.querySelector(".sentences li:last-child")];
  if (data.diagnosis || data.parameters.rows.length || !latest) return;
  panel.scrollTop += Math.max(0, latest.getBoundingClientRect().bottom + 8 - panel.getBoundingClientRect().bottom);
}

function howToObserve({ names }) {
  const has = (wanted) => names.some(([, , kind]) => kind === wanted);
  const states = "Click a state to say that you saw it. Click it again to take that back.";
  if (!has("quantity")) return states;
  return `Click a quantity to type what you know of it.${has("chance") ? ` ${states}` : ""}`;
}

export function drawExplanation(canvas) {
  const { data } = canvas;
  const found = data.explanation;
  const chip = ({ node, text }) =>
    h(
      "span",
      { class: "chip" },
      text,
      iconButton("×", `Withdraw ${text}`, () => canvas.send("withdraw", { node })),
    );
  const mend = () => canvas.send("look", { building: true, selected: data.unfilled[0] });
  const task = data.tasks.fill ? "Fill them" : "Check them";
  return [
    data.diagnosis && drawDiagnosis(canvas, () => workOut(canvas)),
    found.hypothesis && chooser(canvas, found),
    found.prior && crowd(found),
    data.change && !data.diagnosis && h("p", { class: "change hint" }, data.change),
    found.steps.length > 1 && found.summary && h("p", { class: "summary" }, found.summary),
    found.given.length > 0 && !data.time && h("div", { class: "chips" }, "Given", found.given.map(chip)),
    waterfall(canvas, found),
    found.waiting && workOut(canvas),
    found.why && found.why !== data.problem && h("p", { class: "notice" }, found.why, " ", data.unfilled.length > 0 && button(task, mend)),
    found.prior && found.steps.length > 0
      ? sentences(canvas, found)
      : h(
          "div",
          { class: "sentences" },
          data.note && h("p", {}, data.note),
          !found.why && h("p", { class: "hint" }, howToObserve(data)),
        ),
    Object.keys(data.next).length > 0 && next(canvas, data.next),
    !data.fixed && data.engine && engine(canvas, data.engine),
  ];
}

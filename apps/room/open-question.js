// The form in which the instructor writes a question of their own.

import { h, select } from "../canvas/dom.js";

const KINDS = [
  ["probability", "A probability"],
  ["interval", "A 90% interval for a number"],
  ["choice", "A choice among options"],
];

// The id is made here, so that a question sent twice is asked once.
function emptyDraft() {
  const poll = crypto.getRandomValues(new Uint32Array(3)).join("").slice(0, 24).padEnd(8, "0");
  return { poll, text: "", kind: "probability", unit: "", options: "" };
}

let draft = JSON.parse(sessionStorage.getItem("draft")) ?? emptyDraft();

function keep(changes) {
  draft = { ...draft, ...changes };
  sessionStorage.setItem("draft", JSON.stringify(draft));
}

export function askingForm(controls, done) {
  const field = (label, tag, name, properties) => {
    const oninput = (event) => keep({ [name]: event.target.value });
    return h("label", { key: name }, label, h(tag, { value: draft[name], oninput, ...properties }));
  };
  const chooseKind = (kind) => {
    keep({ kind });
    controls.draw();
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!(await controls.steer("ask", draft))) return;
    keep(emptyDraft());
    done();
  };
  return h(
    "form",
    { class: "asking", onsubmit },
    h("h1", null, "Ask your own question"),
    field("The question", "textarea", "text", { rows: 2 }),
    h("label", null, "The answer is", select("The answer is", KINDS, draft.kind, chooseKind)),
    draft.kind === "interval" && field("Its unit, if it has one", "input", "unit", { placeholder: "km, %, €" }),
    draft.kind === "choice" && field("The options, one on each line", "textarea", "options", { rows: 4 }),
    h("div", { class: "row" }, h("button", { class: "primary" }, "Put it to the room")),
  );
}

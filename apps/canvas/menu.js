// The menu of a node: every kind of evidence, doing, and what to look at.

import { button, h, iconButton, select } from "./dom.js";

const KINDS = new Map([
  ["state", ["I saw a state", ""]],
  ["ruled_out", ["I can rule some out", "Tick what it is not."]],
  ["likelihood", ["I saw a hint", "How likely is what you saw, under each state? Any scale will do, such as 4 and 1."]],
  ["belief", ["I set my belief", "All things considered. Leave one blank to give it the rest."]],
  ["do", ["I make it so (do)", "This cuts the node off from its causes, so it says nothing about them."]],
]);

export function drawMenu(canvas) {
  const { menu, data } = canvas;
  const node = data.nodes.find((each) => each.name === menu?.node);
  if (!node) return null;
  const states = node.states ?? node.rows.map((row) => row.state).filter((state) => state !== undefined);
  const send = (name, args) => canvas.send(name, args, { place: "menu", then: () => canvas.closeMenu(true) });
  const onsubmit = (event) => {
    event.preventDefault();
    send("enter", { node: node.name, kind: menu.kind, values: new FormData(event.target).getAll("value") });
  };
  const choose = (kind) => {
    Object.assign(menu, { kind });
    canvas.draw();
  };
  const type = { state: "radio", do: "radio", ruled_out: "checkbox" }[menu.kind];
  const kinds = [...KINDS].map(([kind, [text]]) => [kind, text]);
  const entry = (state) =>
    type
      ? [h("input", { type, name: "value", value: state, required: type === "radio" }), h("span", {}, state)]
      : [
          h("span", {}, state),
          h("input", { name: "value", autocomplete: "off", size: 8, required: menu.kind === "likelihood" }),
        ];
  return h(
    "form",
    { key: node.name, class: "menu", role: "dialog", "aria-label": node.name, style: menu.place, onsubmit },
    h(
      "header",
      {},
      h("b", {}, node.name),
      iconButton("×", "Close", () => canvas.closeMenu(true)),
    ),
    node.label && h("p", { class: "hint" }, node.label),
    node.kind === "chance" && select("Kind of evidence", kinds, menu.kind, choose, { "data-focus": "menu" }),
    states.length > 0 && [
      h("p", { class: "hint" }, KINDS.get(menu.kind)[1]),
      h(
        "div",
        { key: menu.kind, class: "states" },
        states.map((state) => h("label", {}, entry(state))),
      ),
      h(
        "div",
        { class: "buttons" },
        h("button", { class: "primary" }, "Enter"),
        node.role === "found" && button("Withdraw", () => send("withdraw", { node: node.name })),
      ),
    ],
    h(
      "div",
      { class: "buttons links" },
      node.kind === "chance" && button("Explain this", () => send("choose_hypothesis", { node: node.name })),
      button("Neighbours", () => send("look", { around: node.name })),
      !data.fixed && button("Edit", () => send("look", { building: true, selected: node.name })),
    ),
    canvas.refusalAt("menu"),
  );
}

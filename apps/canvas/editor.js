// Beside the graph while building: adding nodes, and everything about the selected one.

import { button, focusOn, h, iconButton, select } from "./dom.js";
import { drawNumbers } from "./numbers.js";

const KINDS = [
  ["chance", "Chance"],
  ["decision", "Decision"],
  ["utility", "Utility"],
];

function adder(canvas) {
  const { channel } = canvas;
  const onsubmit = (event) => {
    event.preventDefault();
    const args = { name: channel.text("new node"), kind: channel.text("new kind", "chance") };
    channel.send("add_node", args, { place: "new node", fields: ["new node", "new kind"] });
  };
  return h(
    "form",
    { class: "adder", onsubmit },
    h(
      "div",
      { class: "line" },
      channel.input("new node", "", { placeholder: "A new node's name", "aria-label": "New node" }),
      select("Kind of node", KINDS, channel.text("new kind", "chance"), (kind) => channel.typed.set("new kind", kind)),
      h("button", { class: "primary" }, "Add node"),
    ),
    channel.refusalAt("new node"),
  );
}

function section(title, ...content) {
  return h("section", {}, h("h2", {}, title), content);
}

function parents(canvas, node) {
  const { channel, data } = canvas;
  const word = { chance: "cause", decision: "thing it knows", utility: "thing it depends on" }[node.kind];
  const others = data.names.filter(
    ([name, , kind]) => kind !== "utility" && name !== node.name && !node.parents.includes(name),
  );
  const chip = (parent) =>
    h(
      "span",
      { class: "chip" },
      parent,
      iconButton("×", `Delete the arc from ${parent}`, () =>
        channel.send("delete_arc", { parent, child: node.name }, { place: "parents" }),
      ),
    );
  const options = [["", `Add a ${word}…`], ...others.map(([name]) => [name, name])];
  const add = (parent) => channel.send("add_arc", { parent, child: node.name }, { place: "parents" });
  return section(
    node.kind === "decision" ? "Known when deciding" : "Parents",
    h(
      "div",
      { class: "chips" },
      node.parents.map(chip),
      others.length > 0
        ? select("Add a parent", options, "", add, { "data-focus": "parent" })
        : !node.parents.length && "None",
    ),
    channel.refusalAt("parents"),
  );
}

function states({ channel }, node) {
  const word = node.kind === "decision" ? "option" : "state";
  const field = (state, index) =>
    h(
      "span",
      { class: "chip" },
      channel.committing(
        `${node.name}/state/${index}`,
        state,
        "rename_state",
        (name) => ({ node: node.name, state, name }),
        {
          place: "states",
          "aria-label": `Name of the ${word} ${state}`,
          size: Math.min(24, Math.max(3, state.length)),
        },
      ),
      node.states.length > 2 &&
        iconButton("×", `Delete the ${word} ${state}`, () =>
          channel.send("delete_state", { node: node.name, state }, { place: "states" }),
        ),
    );
  const adding = { place: "states", placeholder: `Add ${word}…`, "aria-label": `New ${word}`, size: 10 };
  return section(
    `${word[0].toUpperCase()}${word.slice(1)}s`,
    h(
      "div",
      { class: "chips" },
      node.states.map(field),
      channel.committing(`${node.name}/new state`, "", "add_state", (name) => ({ node: node.name, name }), adding),
    ),
    channel.refusalAt("states"),
  );
}

function labelled(text, field) {
  return h("label", { class: "field" }, h("span", {}, text), field);
}

function nodeEditor(canvas, node) {
  const { channel } = canvas;
  const about = (key, tag) =>
    channel.committing(
      `${node.name}/${key}`,
      node[key],
      "describe_node",
      (text) => ({ node: node.name, [key]: text }),
      {},
      tag,
    );
  const naming = { place: "name", "aria-label": "Name", class: "title" };
  const pricing = { place: "cost", placeholder: "not a test" };
  return [
    h(
      "div",
      { class: "line" },
      channel.committing(`${node.name}/name`, node.name, "rename_node", (name) => ({ node: node.name, name }), naming),
      button("Delete node", () => channel.send("delete_node", { node: node.name })),
    ),
    channel.refusalAt("name"),
    parents(canvas, node),
    node.kind !== "utility" && states(canvas, node),
    node.kind !== "decision" && drawNumbers(canvas, node),
    section(
      "More",
      node.kind === "chance" &&
        labelled(
          "Cost to observe",
          channel.committing(
            `${node.name}/cost`,
            node.cost,
            "set_costs",
            (cost) => ({ costs: { [node.name]: cost } }),
            pricing,
          ),
        ),
      channel.refusalAt("cost"),
      labelled("Label", about("label")),
      labelled("Note", about("note", "textarea")),
    ),
  ];
}

function networkEditor({ channel, data }) {
  const about = (key, tag) =>
    channel.committing(key, data[key], "describe_network", (text) => ({ [key]: text }), {}, tag);
  return [
    h(
      "ol",
      { class: "steps" },
      h("li", {}, "Add a node for each thing that is uncertain, such as Rain, Sprinkler and WetGrass."),
      h("li", {}, "Drag from the arrow in a cause's corner to its effect."),
      h("li", {}, "Click each node, and say how likely it is."),
    ),
    data.names.length > 0 &&
      section("This network", labelled("Title", about("title")), labelled("Note", about("note", "textarea"))),
  ];
}

export function drawEditor(canvas) {
  const { channel, data } = canvas;
  const toFill = (name) =>
    button(name, () => channel.send("look", { selected: name }, { then: () => focusOnNumbers(canvas) }), {
      class: "link",
    });
  const tryIt = () => channel.send("look", { building: false });
  return [
    adder(canvas),
    h("div", { class: "editor" }, data.editor ? nodeEditor(canvas, data.editor) : networkEditor(canvas)),
    data.names.length > 0 &&
      h(
        "footer",
        { class: "chips" },
        data.unfilled.length
          ? ["Still to fill:", data.unfilled.slice(0, 8).map(toFill)]
          : ["Every table is filled.", button("Try it", tryIt, { class: "primary" })],
      ),
  ];
}

function focusOnNumbers(canvas) {
  const field = canvas.root.querySelector(".blank input, .carried input, .rule input");
  if (field) focusOn(canvas.root, field.dataset.focus);
}

// The projected network, and the form that pools the room's answers into one of its nodes.

import { button, h, select, tick } from "../canvas/dom.js";
import { serverHtml } from "./parts.js";

const NEW_NODE = ""; // no node can have this name

let target = { poll: null };
let observed = null;
let isFullSize = false;

function networkOf(controls) {
  return controls.fetched("network", controls.view.network_version);
}

function named(names) {
  return names.map((name) => [name, name]);
}

export function filePicker(text, take, properties = {}) {
  const onchange = (event) => {
    take([...event.target.files]);
    event.target.value = ""; // so that the same file can be picked again
  };
  return h("label", { class: "button" }, text, h("input", { type: "file", onchange, ...properties }));
}

export function poolingForm(controls, question) {
  const network = networkOf(controls);
  if (!network) return null;
  const nodes = new Map(network.nodes.map((node) => [node.name, node]));
  if (target.poll !== question.poll || (target.node && !nodes.has(target.node))) {
    target = { poll: question.poll, node: NEW_NODE, name: "", state: null, given: new Map() };
  }
  const choose = (change) => (value) => {
    change(value);
    controls.draw();
  };
  const chooseNode = choose((node) => Object.assign(target, { node, state: null, given: new Map() }));
  const node = nodes.get(target.node);
  const state = node && question.kind === "probability" ? (target.state ?? node.states[0]) : "";
  const given = (node?.parents ?? []).map((name) => [name, target.given.get(name) ?? nodes.get(name).states[0]]);
  const options = named(network.nodes.filter((each) => each.takes.includes(question.kind)).map((each) => each.name));
  const onsubmit = (event) => {
    event.preventDefault();
    const place = { node: node?.name ?? target.name, new: !node, state, given: Object.fromEntries(given) };
    controls.changeNetwork("pool", { poll: question.poll, ...place });
  };
  const oninput = (event) => {
    target.name = event.target.value;
  };
  const parentState = ([name, value], number) =>
    h(
      "label",
      null,
      `${number ? "and" : "given"} ${name} = `,
      select(
        name,
        named(nodes.get(name).states),
        value,
        choose((own) => target.given.set(name, own)),
      ),
    );
  return h(
    "form",
    { class: "row pooling", onsubmit },
    h("span", null, `In ${network.name}, this is`),
    select("Node", [[NEW_NODE, "a new node"], ...options], target.node, chooseNode),
    !node && h("input", { "aria-label": "Its name", placeholder: "its name", value: target.name, oninput }),
    state && [
      "=",
      select(
        "State",
        named(node.states),
        state,
        choose((own) => Object.assign(target, { state: own })),
      ),
    ],
    given.map(parentState),
    h("button", { class: "primary" }, "Pool into the network"),
  );
}

function evidenceForm(controls, network) {
  const node = network.nodes.find((each) => each.name === observed);
  const observe = (state) => controls.changeNetwork("observe", { node: node.name, state });
  const chooseNode = (name) => {
    observed = name;
    controls.draw();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    observe(event.target.querySelector("input").value);
  };
  const current = new Map(network.evidence).get(observed) ?? "";
  return h(
    "form",
    { class: "row", onsubmit },
    select(
      "Observe",
      [["", "Observe…"], ...named(network.nodes.map((each) => each.name))],
      node?.name ?? "",
      chooseNode,
    ),
    node?.states.length > 0 && select("Finding", [["", "not known"], ...named(node.states)], current, observe),
    node?.states.length === 0 && [
      h("input", { key: node.name, "aria-label": "Finding", placeholder: "12, > 10 or 5 to 9" }),
      h("button", null, "Enter"),
    ],
  );
}

export function networkScreen(controls) {
  const network = networkOf(controls);
  if (!network) return h("p", null, "Drawing…");
  const removable = (text, label, remove) => h("li", null, text, " ", button(label, remove, { class: "small" }));
  const open = (name, content) =>
    name && (!network.poolings.length || confirm("The room's numbers leave the network. The answers stay."))
      ? controls.open(name, content)
      : controls.draw();
  const examples = controls.fetched("setup", controls.follower.problem)?.examples ?? [];
  const resize = (checked) => {
    isFullSize = checked;
    controls.draw();
  };
  return [
    h("h1", null, network.name),
    h(
      "div",
      { class: "network" },
      h(
        "div",
        { class: isFullSize ? "drawing" : "drawing fitted" },
        h("img", { src: `data:image/svg+xml,${encodeURIComponent(network.svg)}`, alt: "The network, with beliefs" }),
      ),
      h(
        "div",
        null,
        !network.poolings.length && h("p", null, "Ask your own question, and pool the answers into a node."),
        h(
          "ul",
          null,
          network.poolings.map((pooling) =>
            removable(pooling, "Take out", () => controls.changeNetwork("take out", { pooling })),
          ),
          network.evidence.map(([node, state]) =>
            removable(`Observed ${node}: ${state}`, "Withdraw", () => controls.changeNetwork("observe", { node })),
          ),
        ),
        serverHtml(network.moves),
        evidenceForm(controls, network),
      ),
    ),
    h(
      "div",
      { class: "row small" },
      tick("Full size", isFullSize, resize),
      select("Open an example", [["", "Open an example…"], ...named(examples)], "", open),
      filePicker("Open a file", ([file]) => open(file?.name, file)),
      button("Save the network", () => controls.download("network.toml")),
    ),
  ];
}

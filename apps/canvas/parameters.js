// The network's parameters beside the graph: sliders that ask "what if?", and their definitions while building.

import { button, focusOn, h, iconButton, removing } from "./dom.js";
import { Drag, POSITIONS, positionOf, valueAt } from "./slider.js";

const MOST_UNSEARCHED = 12;
const MOST_SHOWN = 60;
const [SEARCH, NEW_NAME, NEW_VALUE] = ["find parameter", "new parameter", "new parameter's value"];

const placeOf = (row) => `parameter/${row.name}`;
const selectAll = (event) => event.target.select();

function slider(canvas, row) {
  const [place, field] = [placeOf(row), `${placeOf(row)}/slider`];
  const send = (value, drag, answered) => {
    const then = () => {
      answered();
      if (canvas.sliding?.name === row.name && canvas.sliding.drag.unanswered) return;
      canvas.typed.delete(field);
      canvas.draw();
    };
    canvas.send("hold_parameter", { parameter: row.name, value, drag }, { place, then, otherwise: then });
  };
  const end = () => {
    canvas.sliding?.drag.flush();
    canvas.sliding = null;
  };
  const oninput = (event) => {
    const position = Number(event.target.value);
    if (canvas.sliding?.name !== row.name) canvas.sliding = { name: row.name, drag: new Drag(send) };
    canvas.typed.set(field, position);
    canvas.sliding.drag.move(valueAt(row.slider, position));
  };
  return h("input", {
    type: "range",
    max: POSITIONS,
    value: String(canvas.text(field, positionOf(row.slider, row.now))),
    "data-focus": field,
    "aria-label": `What if ${row.name} were`,
    "aria-valuetext": row.held ? row.figure : `not held; base value ${row.figure}`,
    oninput,
    onchange: () => canvas.sliding?.drag.flush(),
    onpointerdown: end,
    onblur: end,
  });
}

function whatIfRow(canvas, row) {
  const place = placeOf(row);
  const hold = (value) => ({ parameter: row.name, value });
  const release = () => {
    canvas.forget([`${place}/held`]);
    canvas.send("release_parameter", { parameter: row.name });
  };
  const state = row.held ? "held" : row.varies ? "uncertain" : row.kind;
  return h(
    "li",
    { key: row.name, class: row.held ? "held" : null },
    h(
      "div",
      { class: "what-if" },
      h("b", { title: `${row.name} = ${row.value}` }, row.name),
      h("span", {}, row.slider && slider(canvas, row)),
      canvas.committing(`${place}/held`, row.held ? row.figure : "", "hold_parameter", hold, {
        place,
        placeholder: row.varies ? `≈ ${Number(row.now.toPrecision(3))}` : row.figure,
        title: row.varies ? "Its base value. Type a number to hold it there." : "Type a number to hold it there.",
        "aria-label": `Hold ${row.name} at`,
        onfocus: selectAll,
      }),
      row.held ? button("Release", removing(release), { "aria-label": `Release ${row.name}` }) : h("small", {}, state),
    ),
    h("div", { class: "line" }, h("small", {}, row.label), row.worth && h("small", { class: "worth" }, row.worth)),
    canvas.refusalAt(place),
  );
}

function details(canvas, row) {
  const place = placeOf(row);
  const edit = (key, properties) =>
    canvas.committing(`${place}/${key}`, row[key], "edit_parameter", (text) => ({ parameter: row.name, [key]: text }), {
      place,
      ...properties,
    });
  const ends = ["low", "high"].map((key) => `${place}/${key}`);
  // The two ends go together, once the second is left.
  const commit = () => {
    const [low, high] = [canvas.text(ends[0], row.low), canvas.text(ends[1], row.high)];
    const options = { place, fields: ends };
    if (canvas.isUnsent(ends)) canvas.send("edit_parameter", { parameter: row.name, low, high }, options);
  };
  const end = (key, index) =>
    canvas.input(ends[index], row[key], {
      "aria-label": `${index ? "High" : "Low"} end of ${row.name}`,
      placeholder: key,
      onblur: (event) => ends.includes(event?.relatedTarget?.dataset.focus) || commit(),
      onkeydown: (event) => event.key === "Enter" && commit(),
    });
  const line = (text, ...content) => h("div", { class: "field" }, h("span", {}, text), content);
  return h(
    "div",
    {},
    line("Label", edit("label", { "aria-label": `Label of ${row.name}` })),
    row.kind === "uncertain" &&
      line("Base value", edit("base", { "aria-label": `Base value of ${row.name}`, placeholder: "its mean" })),
    line("Range", ["low", "high"].map(end)),
    h("p", { class: "hint" }, row.users.length ? `Used by ${row.users.join(", ")}.` : "No formula uses it yet."),
  );
}

function definitionRow(canvas, row) {
  const [place, parameter] = [placeOf(row), row.name];
  const isOpen = canvas.openParameter === parameter;
  const toggle = () => {
    canvas.openParameter = isOpen ? null : parameter;
    canvas.draw();
  };
  return h(
    "li",
    { class: row.held ? "held" : null },
    h(
      "div",
      { class: "definition" },
      // By place in the list, so that the field being typed in outlasts a renaming.
      canvas.committing(`parameter ${row.place}/name`, parameter, "rename_parameter", (name) => ({ parameter, name }), {
        place,
        "aria-label": `Name of ${parameter}`,
      }),
      canvas.committing(
        `parameter ${row.place}/value`,
        row.value,
        "edit_parameter",
        (value) => ({ parameter, value }),
        {
          place,
          "aria-label": `Value of ${parameter}`,
        },
      ),
      h("small", {}, row.figure !== row.value && `${row.held ? "held at" : "base"} ${Number(row.now.toPrecision(4))}`),
      iconButton(isOpen ? "▴" : "▾", `More about ${parameter}`, toggle, { "aria-expanded": String(isOpen) }),
      iconButton("×", `Delete the parameter ${parameter}`, () => {
        canvas.forget([...canvas.typed.keys()].filter((field) => /^parameter \d/.test(field)));
        canvas.send("delete_parameter", { parameter }, { place });
      }),
    ),
    h("div", {}, isOpen && details(canvas, row)),
    canvas.refusalAt(place),
  );
}

function adder(canvas) {
  const onsubmit = (event) => {
    event.preventDefault();
    const [name, value] = [canvas.text(NEW_NAME), canvas.text(NEW_VALUE)];
    if (!name && !value) return;
    const otherwise = () => canvas.typed.has(NEW_NAME) || canvas.typed.set(NEW_NAME, name).set(NEW_VALUE, value);
    canvas.forget([NEW_NAME, NEW_VALUE]);
    canvas.send("add_parameter", { name, value }, { place: NEW_NAME, otherwise });
    focusOn(canvas.root, NEW_NAME);
  };
  return h(
    "form",
    { onsubmit },
    h(
      "div",
      { class: "definition" },
      canvas.input(NEW_NAME, "", { placeholder: "Name", "aria-label": "New parameter" }),
      canvas.input(NEW_VALUE, "", { placeholder: "0.2, beta(2, 8) or 2 * p", "aria-label": "Its value" }),
      h("button", {}, "Add parameter"),
    ),
    canvas.refusalAt(NEW_NAME),
  );
}

// Exploring puts those with a slider first. Building keeps the network's own order.
export function rowsToShow({ rows }, search, building) {
  const wanted = search.trim().toLowerCase();
  const found = rows
    .map((row, place) => ({ ...row, place }))
    .filter((row) => `${row.name} ${row.label}`.toLowerCase().includes(wanted));
  return building ? found : found.sort((a, b) => !a.slider - !b.slider);
}

function list(canvas) {
  const { parameters, building } = canvas.data;
  const isLong = parameters.rows.length > MOST_UNSEARCHED;
  const rows = rowsToShow(parameters, isLong ? canvas.text(SEARCH) : "", building);
  const oninput = (event) => {
    canvas.typed.set(SEARCH, event.target.value);
    canvas.draw();
  };
  return [
    h(
      "div",
      {},
      isLong &&
        canvas.input(SEARCH, "", { placeholder: "Find a parameter", "aria-label": "Find a parameter", oninput }),
    ),
    h(
      "ul",
      {},
      rows.slice(0, MOST_SHOWN).map((row) => (building ? definitionRow : whatIfRow)(canvas, row)),
      rows.length > MOST_SHOWN && h("li", { class: "hint" }, `… and ${rows.length - MOST_SHOWN} more.`),
    ),
    building
      ? adder(canvas)
      : h("p", { class: "hint" }, `${parameters.note} A slider holds one at a value, as a what-if.`),
  ];
}

export function drawParameters(canvas) {
  const { parameters, building, fixed, concealed } = canvas.data;
  const count = parameters.rows.length;
  if (fixed || concealed || !(count || building)) return null;
  canvas.showsParameters ??= count > 0 ? true : undefined;
  const isOpen = Boolean(canvas.showsParameters);
  const toggle = () => {
    canvas.showsParameters = !isOpen;
    canvas.draw();
  };
  const title = `${isOpen ? "▾" : "▸"} Parameters${count ? ` (${count})` : ""}`;
  const value = () => canvas.send("value_parameters");
  return h(
    "section",
    { class: "parameters", "aria-label": "Parameters" },
    h(
      "h2",
      { class: "line" },
      button(title, toggle, { class: "fold", "aria-expanded": String(isOpen) }),
      isOpen && parameters.canValue && button("What is each worth knowing? (EVPPI)", value, { class: "link" }),
    ),
    h("div", {}, parameters.problem && h("p", { class: "refusal", role: "alert" }, parameters.problem)),
    isOpen && list(canvas),
  );
}

// Over the graph, so that no figure is taken for the network's own while a parameter is held.
export function drawWhatIf(canvas) {
  const { whatIf } = canvas.data.parameters;
  const release = removing(() => canvas.send("release_parameter"));
  return (
    whatIf &&
    h(
      "span",
      { class: "what-if-mark" },
      h("span", { title: whatIf }, `What if ${whatIf}`),
      button("Release all", release, { class: "link" }),
    )
  );
}

// Filling a node's table: in a grid, or by a rule.

import { button, h, select } from "./dom.js";

const RULES = new Map([
  ["table", ["row by row", ""]],
  ["noisy-or", ["by a rule: noisy-OR", "Each cause that is present has its own chance of bringing this about."]],
  ["or", ["by a rule: OR", "The first state holds exactly when any parent is in its first state."]],
  ["and", ["by a rule: AND", "The first state holds exactly when every parent is in its first state."]],
  ["odds", ["by a rule: odds", "Each parent multiplies the odds of the first state."]],
  ["noisy-max", ["by a rule: noisy-MAX", "Each cause brings some level about, and the highest shows."]],
]);

function gridRow(canvas, node, row, below) {
  const place = `${node.id}/row ${row.number}`;
  const fields = row.cells.map((_, column) => `${place}/${column}`);
  const commit = () => {
    const cells = fields.map((field) => canvas.typed.get(field) ?? null);
    if (!canvas.isUnsent(fields)) return;
    canvas.send("fill_row", { node: node.name, row: row.number, cells }, { place, fields });
  };
  // With two states one cell settles the row. With more, the row is sent when it is left.
  const onblur = (event) => {
    if (fields.length <= 2 || !event?.target.closest("tr").contains(event.relatedTarget)) commit();
  };
  const onkeydown = (event) => {
    const move = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    commit();
    below(event.target, move);
  };
  const onpaste = (event) => {
    const parts = event.clipboardData.getData("text").trim().split("\t");
    if (parts.length < 2 || parts.length !== fields.length) return;
    event.preventDefault();
    fields.forEach((field, column) => canvas.typed.set(field, parts[column]));
    commit();
  };
  const given = row.given.map((state, index) => `${node.parents[index]} = ${state}`).join(", ");
  const cell = (text, column) =>
    canvas.input(fields[column], text, {
      "aria-label":
        (node.states.length ? `${node.name} = ${node.states[column]}` : node.name) + (given && ` if ${given}`),
      placeholder: "?",
      onfocus: (event) => event.target.select(),
      onblur,
      onkeydown,
      onpaste,
    });
  const refusal = canvas.refusalAt(place);
  return h(
    "tbody",
    {},
    h(
      "tr",
      { class: row.mark },
      row.given.map((state) => h("th", { scope: "row" }, state)),
      row.cells.map((text, column) => h("td", {}, cell(text, column))),
      h("td", { class: "hint" }, { carried: "check", blank: "fill" }[row.mark]),
    ),
    refusal && h("tr", {}, h("td", { colspan: row.given.length + fields.length + 1 }, refusal)),
  );
}

function moveInColumn(input, by) {
  const inputs = [...input.closest("table").querySelectorAll("input")];
  inputs[inputs.indexOf(input) + by * input.closest("tr").querySelectorAll("input").length]?.focus();
}

function grid(canvas, node) {
  const { rows, count, page, carried } = node.grid;
  const turn = (text, first) =>
    button(text, () => canvas.send("look", { first_row: first }), { disabled: first < 0 || first >= count });
  const columns = node.states.length ? node.states : ["utility"];
  const how =
    node.states.length > 2
      ? "Type 20%, 0.2 or 1/5, or the whole row as odds. A blank cell takes the rest."
      : "Type 20%, 0.2, 1/5 or odds of 1:4. The other cell takes the rest.";
  return [
    h("p", { class: "hint" }, node.states.length ? how : "How good is each outcome? A loss is negative."),
    h(
      "div",
      { class: "grid" },
      h(
        "table",
        {},
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            node.parents.map((name) => h("th", {}, `If ${name}`)),
            columns.map((name) => h("th", { class: "own" }, name)),
            h("th"),
          ),
        ),
        rows.map((row) => gridRow(canvas, node, row, moveInColumn)),
      ),
    ),
    count > page &&
      h(
        "div",
        { class: "chips" },
        turn("Earlier", rows[0].number - page),
        `Rows ${rows[0].number + 1} to ${rows.at(-1).number + 1} of ${count}`,
        turn("Later", rows[0].number + page),
      ),
    carried &&
      h(
        "p",
        { class: "notice" },
        "Rows marked “check” are from before your edit. Change them, or ",
        button("Keep these numbers", () => canvas.send("keep_rows", { node: node.name })),
      ),
  ];
}

function ruleForm(canvas, node, keyword) {
  const entries = node.rules[keyword];
  const fields = entries.map((_, index) => `${node.id}/${keyword}/${index}`);
  const texts = () => entries.map((entry, index) => canvas.text(fields[index], entry.text));
  const commit = () => canvas.send("set_rule", { node: node.name, keyword, texts: texts() }, { place: "rule", fields });
  const onblur = () => {
    if (canvas.isUnsent(fields) && texts().every((text, index) => text.trim() || entries[index].optional)) commit();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    commit();
  };
  const line = (entry, index) =>
    h(
      "label",
      { class: "field" },
      h("span", {}, entry.label),
      canvas.input(fields[index], entry.text, { placeholder: entry.example, onblur }),
    );
  return h(
    "form",
    { class: "rule", onsubmit },
    h("p", { class: "hint" }, RULES.get(keyword)[1]),
    entries.map(line),
    node.toFill &&
      node.rule === keyword &&
      h("p", { class: "notice" }, "The parents have changed. Check these numbers."),
    h("button", { class: "primary" }, node.rule === keyword && !node.toFill ? "Update the rule" : "Use this rule"),
  );
}

export function drawNumbers(canvas, node) {
  const field = `${node.id}/rule`;
  const offered = ["table", ...[...RULES.keys()].filter((keyword) => node.rules?.[keyword])];
  const keyword = offered.includes(canvas.typed.get(field)) ? canvas.typed.get(field) : node.rule;
  const choose = (chosen) => {
    canvas.typed.set(field, chosen);
    canvas.draw();
  };
  const writeOut = () =>
    canvas.send("set_rule", { node: node.name, keyword, texts: [] }, { place: "rule", fields: [field] });
  return h(
    "section",
    {},
    h(
      "h2",
      { class: "line" },
      node.kind === "utility" ? "Utilities" : "Probabilities",
      offered.length > 1 &&
        select(
          "How to fill the table",
          offered.map((each) => [each, RULES.get(each)[0]]),
          keyword,
          choose,
        ),
    ),
    keyword !== "table"
      ? ruleForm(canvas, node, keyword)
      : node.grid
        ? grid(canvas, node)
        : button("Write the rule out as rows", writeOut),
    canvas.refusalAt("rule"),
  );
}

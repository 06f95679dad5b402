// Drawing nodes and arcs. The sizes here match those by which present/layout.py places nodes.

import { h } from "./dom.js";

const [HEADING, LABEL, ROW, FOOT, BAR, PAD] = [28, 15, 22, 20, 46, 8];
const FONT = "Helvetica, Arial, sans-serif";
const MARKS = { seen: "M1 0l3 3.5l5 -8", out: "M1 -4l8 8m0 -8l-8 8" };
const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();

function widthOf(text, font) {
  const key = `${font} ${text}`;
  if (widths.size > 50_000) widths.clear();
  if (!widths.has(key)) {
    ruler.font = `${font} ${FONT}`;
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key);
}

// Squeeze a text that is a little too wide for its room, and cut one that is much too wide.
function label(text, room, font, properties) {
  const width = widthOf(text, font);
  if (width <= room) return h("text", properties, text);
  const letters = [...text];
  const kept = width > 1.4 * room ? `${letters.slice(0, (1.2 * letters.length * room) / width).join("")}…` : text;
  return h("text", { ...properties, textLength: room, lengthAdjust: "spacingAndGlyphs" }, kept);
}

export const focusName = (node, state) => JSON.stringify([node, state ?? null]);

const headingOf = (node) => HEADING + (node.label ? LABEL : 0);

function stop(canvas, node, state) {
  const name = focusName(node.name, state);
  return { role: "button", "data-focus": name, tabindex: name === canvas.tabStop ? 0 : -1 };
}

function row(canvas, node, entry, index) {
  const [width] = node.box;
  const name = entry.state ?? entry.text;
  const hasBar = node.kind === "chance";
  const barLeft = width - PAD - BAR;
  const figureRight = hasBar ? barLeft - 6 : width - PAD - (node.kind === "decision" ? 44 : 0);
  const left = PAD + (entry.mark ? 13 : 0);
  const before = entry.was && entry.was !== entry.exact ? `, from a prior of ${entry.was}` : "";
  const said = `${node.name} = ${name}: ${entry.exact ?? entry.figure}${before}`;
  const control = entry.state !== undefined && {
    ...stop(canvas, node, entry.state),
    "data-state": entry.state,
    "aria-pressed": String(entry.mark === "seen"),
    "aria-label": said + (entry.mark === "out" ? ", ruled out" : ""),
  };
  return h(
    "g",
    {
      class: `row ${entry.mark ?? ""}`,
      transform: `translate(0 ${headingOf(node) + ROW * (index + 0.5)})`,
      ...control,
    },
    h("rect", { class: "target", x: 1.5, y: -ROW / 2, width: width - 3, height: ROW }),
    label(name, figureRight - widthOf(entry.figure, "600 14px") - 5 - left, "14px", { x: left, y: 5 }),
    " ",
    h("text", { class: "figure", x: figureRight, y: 5 }, entry.figure),
    entry.aside && h("text", { class: "aside", x: figureRight + 6, y: 5 }, ` ${entry.aside}`),
    hasBar && h("rect", { class: "track", x: barLeft, y: -6, width: BAR, height: 12 }),
    hasBar && h("rect", { class: "fill", x: barLeft, y: -6, width: BAR * (entry.share ?? 0), height: 12 }),
    entry.prior !== undefined &&
      h("rect", { class: "prior", x: barLeft + BAR * entry.prior - 1, y: -9, width: 2, height: 18 }),
    entry.mark && h("path", { class: "mark", d: MARKS[entry.mark], transform: `translate(${PAD - 1} 0)` }),
  );
}

export function drawNode(canvas, node, box) {
  const { building, selected } = canvas.data;
  const [width, height] = node.box;
  const round = node.kind === "chance" ? 8 : 0;
  const title = node.label ? `${node.name}: ${node.label}` : node.name;
  const classes = ["node", node.kind, node.role, building && node.name === selected && "selected"];
  const beyond = node.beyond ? `+${node.beyond}` : "";
  const cap = (y, sweep, rise) =>
    `M0 ${y}v${rise}a${round} ${round} 0 0 ${sweep} ${round} ${Math.sign(rise) * round}h${width - 2 * round}` +
    `a${round} ${round} 0 0 ${sweep} ${round} ${-Math.sign(rise) * round}v${-rise}z`;
  return h(
    "g",
    {
      key: node.name,
      class: [...classes, canvas.lit.includes(node.name) && "lit"].filter(Boolean).join(" "),
      "data-node": node.name,
      role: "group",
      "aria-label": [title, node.remark].filter(Boolean).join(", "),
      transform: `translate(${box.x - width / 2} ${box.y - height / 2})`,
    },
    h("rect", { class: "body", width, height, rx: round }),
    h(
      "g",
      {
        class: "heading",
        ...stop(canvas, node),
        "aria-label": `${title}: ${building ? "edit" : "more ways to enter evidence"}`,
      },
      h("path", { class: "target", d: cap(headingOf(node), 1, round - headingOf(node)) }),
      label(node.name, width - 2 * PAD - 22, "600 15px", { class: "name", x: PAD, y: 19 }),
      node.label && label(node.label, width - 2 * PAD, "12px", { class: "label", x: PAD, y: 36 }),
      !building && h("path", { class: "dots", d: `M${width - 22} 14h0m6 0h0m6 0h0` }),
    ),
    node.rows.map((entry, index) => row(canvas, node, entry, index)),
    h("path", {
      class: "shade",
      d: cap(height - FOOT, 0, FOOT - round),
      opacity: node.shade && 0.2 + 0.8 * node.shade,
    }),
    label(node.remark, width - 2 * PAD - 10 * beyond.length, "600 12px", { class: "remark", x: PAD, y: height - 6 }),
    beyond && h("text", { class: "remark figure", x: width - PAD, y: height - 6 }, beyond),
    h("rect", { class: "frame", width, height, rx: round }),
    building &&
      node.kind !== "utility" &&
      h(
        "g",
        { class: "port", "data-port": node.name, transform: `translate(${width - 15} 14)` },
        h("circle", { r: 10 }),
        h("path", { d: "M-5 0h10m-4 -4l4 4l-4 4" }),
      ),
  );
}

export function drawArc(canvas, [from, to, style], { line, head, middle }) {
  const [parent, child] = [canvas.data.nodes[from].name, canvas.data.nodes[to].name];
  const places = [parent, child].map((name) => canvas.lit.indexOf(name));
  const lit = Math.min(...places) >= 0 && Math.abs(places[0] - places[1]) === 1;
  const at = `translate(${middle.x} ${middle.y})`;
  return h(
    "g",
    { class: `arc ${style}${lit ? " lit" : ""}`, "data-from": parent, "data-to": child },
    h("path", { class: "line", d: line }),
    h("path", { class: "head", d: head }),
    style === "cut" && h("path", { class: "snip", d: "M-7 -7l14 14m0 -14l-14 14", transform: at }),
    canvas.data.building && [
      h("path", { class: "reach", d: line }),
      h(
        "g",
        { class: "port remove", transform: at, onclick: () => canvas.send("delete_arc", { parent, child }) },
        h("title", {}, `Delete the arc from ${parent} to ${child}`),
        h("circle", { r: 10 }),
        h("path", { d: "M-4 -4l8 8m0 -8l-8 8" }),
      ),
    ],
  );
}

// Streamlit calls this with each new answer from the server, on the same element.

import { Canvas } from "./canvas.js";
import { Costs } from "./costs.js";

const VIEWS = { canvas: Canvas, costs: Costs };
const sheets = await Promise.all(
  ["controls", "graph", "panels"].map(async (name) =>
    new CSSStyleSheet().replace(await (await fetch(new URL(`${name}.css`, import.meta.url))).text()),
  ),
);
const views = new WeakMap();

export default function show({ parentElement: shadow, data: bytes, setStateValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  if (views.get(shadow)?.data.desk !== data.desk || !views.get(shadow).root.isConnected) {
    views.get(shadow)?.root.remove();
    shadow.adoptedStyleSheets = sheets;
    views.set(shadow, new VIEWS[data.view](shadow.appendChild(document.createElement("div"))));
  }
  views.get(shadow).update({ data, setStateValue });
}

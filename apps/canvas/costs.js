// The ranking of what could be observed, with a cost to type beside each.

import { Channel } from "./channel.js";
import { bar, h, render } from "./dom.js";

export class Costs {
  channel = new Channel(() => queueMicrotask(() => this.draw()));

  constructor(root) {
    this.root = root;
  }

  update(component) {
    this.channel.hear(component);
    this.data = component.data;
    this.draw();
  }

  draw() {
    const { channel, data } = this;
    const cost = ({ name, cost }) =>
      channel.committing(name, cost, "set_costs", (typed) => ({ costs: { [name]: typed } }), {
        "aria-label": `Cost of ${name}`,
        placeholder: "not a test",
      });
    const row = (each) =>
      h(
        "tr",
        { key: each.name },
        h("th", { scope: "row" }, each.name),
        h("td", { class: "number" }, each.value),
        h("td", {}, bar(each.share)),
        h("td", {}, cost(each)),
        data.deciding && h("td", { class: "number" }, each.net),
        h("td", {}, channel.refusalAt(each.name) ?? each.remark),
      );
    const headings = ["Observe", data.deciding ? "Value" : "Bits", "", "Cost", ...(data.deciding ? ["Net"] : []), ""];
    const head = headings.map((text) => h("th", { class: ["Value", "Bits", "Net"].includes(text) && "number" }, text));
    render(
      this.root,
      h(
        "div",
        { class: "costs", "aria-busy": String(channel.waiting.length > 0) },
        h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, data.rows.map(row))),
      ),
      data.notes.map((note) => h("p", { class: "hint" }, note)),
      channel.refusalElsewhere(),
    );
  }
}

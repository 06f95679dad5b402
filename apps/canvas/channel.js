// Sending actions so that none is lost. Streamlit drops values that come quickly, so each action is numbered,
// and all are sent again until the server says that they arrived.

import { h } from "./dom.js";

const RESEND_MILLISECONDS = 2500;

export class Channel {
  client = [...crypto.getRandomValues(new Uint32Array(3))].join("-");
  count = 0;
  waiting = [];
  typed = new Map(); // what is in each field but not yet in the network
  refusals = new Map(); // by place
  shown = new Set();

  constructor(redraw) {
    this.redraw = redraw;
  }

  // A refusal shows at `place` if that is drawn. `fields` keep their text until the action succeeds.
  send(name, args = {}, { place = "", fields = [], then } = {}) {
    const texts = fields.map((field) => [field, this.typed.get(field)]);
    this.waiting.push({ sent: { number: ++this.count, name, arguments: args }, place, texts, then });
    if (name === "undo" || name === "redo") this.typed.clear();
    // One that is about text still in a field stays, or that text would look accepted.
    for (const [where, refusal] of this.refusals) {
      if (where === place || !refusal.texts.some(([field]) => this.typed.has(field))) this.refusals.delete(where);
    }
    this.transmit();
    this.redraw();
  }

  transmit() {
    clearTimeout(this.timer);
    if (!this.waiting.length) return;
    const actions = this.waiting.map((each) => each.sent);
    this.post("actions", { client: this.client, desk: this.desk, actions, time: performance.now() });
    this.timer = setTimeout(() => this.transmit(), RESEND_MILLISECONDS);
  }

  hear({ data, setStateValue }) {
    this.post = setStateValue;
    this.desk = data.desk;
    const arrived = this.waiting.filter((each) => each.sent.number <= (data.received[this.client] ?? 0));
    this.waiting = this.waiting.slice(arrived.length);
    const next = [];
    for (const { sent, place, texts, then } of arrived) {
      const text = data.refusals[this.client]?.[sent.number];
      if (text) this.refusals.set(place, { text, texts });
      else {
        for (const [field, was] of texts) if (this.typed.get(field) === was) this.typed.delete(field);
        if (then) next.push(then);
      }
    }
    return next;
  }

  text(field, saved = "") {
    return this.typed.get(field) ?? saved;
  }

  input(field, saved, properties = {}, tag = "input") {
    return h(tag, {
      "data-focus": field,
      autocomplete: "off",
      value: this.text(field, saved),
      class: this.typed.has(field) && "typed",
      oninput: (event) => this.typed.set(field, event.target.value),
      ...properties,
    });
  }

  // A field that sends its text when it is left, or on Enter.
  committing(field, saved, action, argsOf, properties = {}, tag = "input") {
    const { place = field, ...rest } = properties;
    const onchange = (event) => this.send(action, argsOf(event.target.value), { place, fields: [field] });
    return this.input(field, saved, { onchange, ...rest }, tag);
  }

  refusalAt(place) {
    if (!this.refusals.has(place)) return null;
    this.shown.add(place);
    return h("p", { class: "refusal", role: "alert" }, this.refusals.get(place).text);
  }

  // Call this last in a drawing, for a refusal that found no place of its own.
  refusalElsewhere() {
    this.homeless = [...this.refusals.keys()].findLast((place) => !this.shown.has(place));
    const refusal = this.refusalAt(this.homeless);
    this.shown.clear();
    return refusal;
  }

  dismiss() {
    for (const [field] of this.refusals.get(this.homeless).texts) this.typed.delete(field);
    this.refusals.delete(this.homeless);
    this.redraw();
  }

  hasSent(fields) {
    const asNow = (texts) =>
      texts.length && texts.every(([field, text]) => fields.includes(field) && this.typed.get(field) === text);
    return [...this.waiting, ...this.refusals.values()].some((each) => asNow(each.texts));
  }
}

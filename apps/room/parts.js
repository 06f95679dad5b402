// What the participant's page and the instructor's both show.

import { h } from "../canvas/dom.js";

// HTML that the server made, with all text in it escaped. In a shadow tree, drawing the page leaves it alone.
customElements.define(
  "server-html",
  class extends HTMLElement {
    static observedAttributes = ["content"];
    attributeChangedCallback(_name, _before, content) {
      (this.shadowRoot ?? this.attachShadow({ mode: "open" })).innerHTML = content ?? "";
    }
  },
);

export function serverHtml(content, properties = {}) {
  return content && h("server-html", { content, ...properties });
}

// An empty one keeps its place, so that what follows it is not made afresh.
export function alertOf(message, kind = "refusal") {
  return h("p", { class: `alert ${kind}`, role: message && "alert", hidden: !message }, message);
}

export function story(question) {
  return [
    question.picture && h("img", { class: "structure", src: `/${question.picture}`, alt: "The story's network" }),
    question.story.map((paragraph) => h("p", null, paragraph)),
  ];
}

// A question such as "And now?" needs those before it.
export function questionText(question) {
  const place = [question.place, question.round === 2 && "Second round"].filter(Boolean).join(" · ");
  return h(
    "div",
    { class: "question" },
    question.earlier.length > 0 &&
      h(
        "ol",
        { class: "earlier" },
        question.earlier.map((text) => h("li", null, text)),
      ),
    place && h("p", { class: "place" }, place),
    h("h2", null, question.text),
  );
}

export function intervalGuide(question) {
  const text = "Give a range that you are 90% sure of: a 5% chance that the truth is below it, and 5% above.";
  return question.kind === "interval" && h("p", null, text);
}

export function lessonOf(lesson) {
  return lesson && h("p", { class: "alert lesson" }, lesson);
}

// The second click of a double click would land on whatever has taken the button's place.
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("button:not(.key)")) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  true,
);

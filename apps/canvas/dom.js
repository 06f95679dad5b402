// Describing elements, and bringing the page in line with a description without losing focus or typing.
// Text only ever becomes a text node, so no name can turn into markup.

const SVG = "http://www.w3.org/2000/svg";
const LIVE = new Set(["value", "checked"]); // what a person can change, so the attribute would not do

export function h(tag, properties, ...children) {
  return { tag, properties: properties ?? {}, children: present(children) };
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

export function render(root, ...children) {
  const focused = root.getRootNode().activeElement;
  const name = focused?.dataset?.focus;
  patchChildren(root, present(children));
  if (name && (!focused.isConnected || focused.dataset.focus !== name)) focusOn(root, name);
}

export function focusOn(root, name) {
  const element = root.querySelector(`[data-focus="${CSS.escape(name)}"]`);
  element?.focus({ preventScroll: element.namespaceURI === SVG });
  return element;
}

function patchChildren(parent, children) {
  let existing = parent.firstChild;
  for (const child of children) {
    const fits = child.tag
      ? existing?.localName === child.tag && existing.described.key === child.properties.key
      : existing?.nodeType === Node.TEXT_NODE;
    const node = fits ? existing : create(parent, child);
    if (child.tag) patch(node, child);
    else if (node.data !== String(child)) node.data = child;
    if (!fits) existing ? existing.replaceWith(node) : parent.append(node);
    existing = node.nextSibling;
  }
  while (existing) {
    const next = existing.nextSibling;
    existing.remove();
    existing = next;
  }
}

function create(parent, { tag }) {
  if (!tag) return document.createTextNode("");
  const element =
    tag === "svg" || parent.namespaceURI === SVG ? document.createElementNS(SVG, tag) : document.createElement(tag);
  element.described = {};
  return element;
}

function patch(element, { properties, children }) {
  patchChildren(element, children); // first, since a select's value needs its options
  for (const name in { ...element.described, ...properties }) {
    const value = properties[name];
    if (name.startsWith("on"))
      element[name] = value ? (event) => void value(event) : null; // returning false would cancel it
    else if (LIVE.has(name) && element.localName !== "option") {
      if (element[name] !== value) element[name] = value ?? "";
    } else if (name === "key" || value === element.described[name]) continue;
    else if (value === undefined || value === null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.described = properties;
}

export function button(text, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, text);
}

export function iconButton(icon, label, onclick, properties = {}) {
  return button(icon, onclick, { class: "icon", title: label, "aria-label": label, ...properties });
}

// `options` are pairs of a value and its text.
export function select(label, options, value, choose, properties = {}) {
  return h(
    "select",
    { "aria-label": label, value, onchange: (event) => choose(event.target.value), ...properties },
    options.map(([option, text]) => h("option", { value: option }, text)),
  );
}

export function bar(share) {
  return h("span", { class: "meter" }, h("span", { style: `width:${100 * share}%` }));
}

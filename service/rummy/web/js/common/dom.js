// Building the page. Text only ever becomes a text node, so nothing that a user wrote can become markup.

const HANDLERS = ["onclick"];

export const $ = (id) => document.getElementById(id);

export const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

const absent = (value) => value === null || value === undefined || value === false;

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (absent(value)) continue;
    if (HANDLERS.includes(name)) node[name] = value;
    else node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of nodesOf(children)) node.append(child);
  return node;
}

function nodesOf(children) {
  const present = children.flat(Infinity).filter((child) => !absent(child));
  return present.map((child) => (child instanceof Node ? child : document.createTextNode(legible(child))));
}

/** Spells out direction controls, as the transcript does. Even from inside a <bdi>, they can reverse what follows. */
function legible(text) {
  return String(text).replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

/** Makes `parent` hold `children`. Nodes are changed in place, so focus and a click in progress survive. */
export function show(parent, ...children) {
  const wanted = nodesOf(children);
  const held = [...parent.childNodes];
  for (const extra of held.slice(wanted.length)) extra.remove();
  wanted.forEach((node, index) => {
    if (!held[index]) parent.append(node);
    else if (held[index].nodeName === node.nodeName) copyInto(held[index], node);
    else held[index].replaceWith(node);
  });
}

function copyInto(held, wanted) {
  if (held instanceof Text) {
    if (held.data !== wanted.data) held.data = wanted.data;
    return;
  }
  for (const name of held.getAttributeNames()) if (!wanted.hasAttribute(name)) held.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (held.getAttribute(name) !== value) held.setAttribute(name, value);
  for (const name of HANDLERS) held[name] = wanted[name];
  show(held, [...wanted.childNodes]);
}

/** Whether a key press is free to be a shortcut: no modifier, no dialog, and no field that wants it. */
export function isShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  return !event.target.closest("input, [role=tab]") && !document.querySelector("dialog[open]");
}

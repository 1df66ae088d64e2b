// A variant's options as form fields, made from what the service says of them.

import { $, el } from "../common/dom.js";
import { inWords } from "../common/words.js";

const PREFIX = "options.";

export function showOptions(options, chosen) {
  const fields = options.map((option) =>
    fieldFor(option, option.name in chosen ? chosen[option.name] : option.default),
  );
  $("options").replaceChildren(...fields);
}

function fieldFor(option, value) {
  const { choices, minimum: min, maximum: max } = option;
  const [name, label] = [PREFIX + option.name, inWords(option.name)];
  const hint = el("small", { class: "hint" }, option.description.replaceAll("null", "empty").replace("false", "off"));
  if (option.type === "boolean") {
    const box = el("input", { name, type: "checkbox", checked: value });
    return el("label", {}, el("span", {}, box, " ", label), hint);
  }
  const choice = (each) => el("option", { selected: each === value }, each);
  const input = choices
    ? el("select", { name }, choices.map(choice))
    : el("input", { name, type: "number", min, max, value });
  return el("label", {}, label, input, hint);
}

export function readOptions(fields = $("options").querySelectorAll("[name]")) {
  const read = (field) => (field.type === "checkbox" ? field.checked : field.value ? Number(field.value) : null);
  return Object.fromEntries([...fields].map((field) => [field.name.slice(PREFIX.length), read(field)]));
}

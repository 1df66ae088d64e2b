// A variant's options as form fields, made from what the service says of them.

import { $, el } from "../common/dom.js";
import { inWords } from "../common/words.js";

export function showOptions(options, suggested) {
  $("options").replaceChildren(...options.map((option) => fieldFor(option, suggested[option.name] ?? option.default)));
}

function fieldFor(option, value) {
  const { name, choices, minimum: min, maximum: max } = option;
  const hint = el("small", { class: "hint" }, option.description.replaceAll("null", "empty").replace("false", "off"));
  if (option.type === "boolean") {
    const box = el("input", { name, type: "checkbox", checked: value });
    return el("label", {}, el("span", {}, box, " ", inWords(name)), hint);
  }
  const choice = (each) => el("option", { selected: each === value }, each);
  const input = choices
    ? el("select", { name }, choices.map(choice))
    : el("input", { name, type: "number", min, max, value });
  return el("label", {}, inWords(name), input, hint);
}

export function readOptions() {
  const read = (field) => (field.type === "checkbox" ? field.checked : field.value ? Number(field.value) : null);
  return Object.fromEntries([...$("options").querySelectorAll("[name]")].map((field) => [field.name, read(field)]));
}

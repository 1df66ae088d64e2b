// The tabs beside the table. On paper, every panel is shown.

import { $, el, show } from "../common/dom.js";
import { revealLine } from "./lines.js";

/** `counts` holds a number to show on a tab, by the id of its panel. */
export function showTabs(counts, current = document.querySelector(".tab.current")?.id ?? "moves") {
  const panels = [...document.querySelectorAll("[role=tabpanel]")];
  const open = (id) => {
    showTabs(counts, id);
    revealLine();
  };
  const tabs = panels.map((panel) => {
    const selected = panel.id === current;
    panel.classList.toggle("current", selected);
    panel.setAttribute("aria-labelledby", `${panel.id}-tab`);
    const attributes = {
      type: "button",
      role: "tab",
      id: `${panel.id}-tab`,
      tabindex: selected ? 0 : -1,
      "aria-controls": panel.id,
      "aria-selected": String(selected),
      onclick: () => open(panel.id),
    };
    const badge = counts[panel.id] > 0 && el("span", { class: "count" }, counts[panel.id]);
    return el("button", attributes, panel.querySelector("h2").textContent, badge);
  });
  show($("tabs"), tabs);
  $("tabs").onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = panels.at((panels.indexOf($(current)) + step) % panels.length).id;
    open(next);
    $(`${next}-tab`).focus();
  };
}

export function fillTab(id, entries, whenEmpty) {
  show($(id).lastElementChild, entries.length ? entries : el("p", { class: "hint" }, whenEmpty));
}

export const eventLink = (seq, goTo, text = `event ${seq}`) =>
  el("button", { type: "button", class: "link", onclick: () => goTo(seq) }, text);

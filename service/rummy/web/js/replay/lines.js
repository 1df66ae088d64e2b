// The move list, in the sentences of the service's transcript.

import { $, el, show } from "../common/dom.js";
import { timeOf } from "../common/words.js";

export function showLines(lines, goTo) {
  const items = lines.map(({ seq, at, actor, type, text }) =>
    el(
      "li",
      { "data-seq": seq, class: type },
      el(
        "button",
        { type: "button", tabindex: -1, onclick: () => goTo(seq) },
        el("span", { class: "seq" }, seq),
        el("span", { class: "text" }, text),
        el("small", {}, timeOf(at), el("span", { class: "actor" }, actor)),
      ),
    ),
  );
  show($("lines"), items);
}

export function markLine(seq) {
  $("lines").querySelector("[aria-current]")?.removeAttribute("aria-current");
  $("lines").querySelector(`[data-seq="${seq}"]`)?.setAttribute("aria-current", "step");
  revealLine();
}

export function revealLine() {
  const line = $("lines").querySelector("[aria-current]");
  if (!line) return;
  // Only the list scrolls. `scrollIntoView` would move the whole page on a phone.
  const list = $("moves");
  const top = line.offsetTop - list.scrollTop;
  if (top < 0 || top + line.offsetHeight > list.clientHeight) list.scrollTop = line.offsetTop - list.clientHeight / 2;
}

// The move list, in the sentences of the service's transcript, and its filters.

import { $, el, show } from "../common/dom.js";
import { count, timeOf } from "../common/words.js";
import { whyMissing } from "./missing.js";
import { sentenceOf } from "./sentences.js";
import { readTypedCard } from "./typed-card.js";

export function showLines(record, account, goTo) {
  const lines = (account.lines ?? []).map((line) => ({ ...line, ...sentenceOf(line, record) }));
  const items = lines.map(({ seq, at, round, actor, type, text }) =>
    el(
      "li",
      { "data-seq": seq, "data-round": round ?? "", class: type },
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

  const choices = record.ids.map((id) => el("option", { value: id }, id));
  show($("by-player"), el("option", { value: "" }, "Every player"), choices);

  const filter = () => show($("listed"), account.lines ? applyFilters(lines) : whyMissing(record, account, "moves"));
  $("by-player").onchange = $("by-card").oninput = filter;
  filter();
}

/** Hides the lines that do not pass, and says what is left. */
function applyFilters(lines) {
  const [player, typed] = [$("by-player").value, $("by-card").value.trim()];
  const isWanted = readTypedCard(typed);
  const passes = (line) => (!player || line.player === player) && (!isWanted || line.cards.some(isWanted));
  for (const [index, item] of [...$("lines").children].entries()) item.hidden = !passes(lines[index]);
  if (typed && !isWanted) return "That is not a card. Try 10h, or queen of spades.";
  if (!player && !typed) return null;
  const by = [player, typed].filter(Boolean).join(" and ");
  return `Filtered by ${by}: ${lines.filter(passes).length} of ${count(lines.length, "event")}.`;
}

export function markLine(seq) {
  const marked = $("lines").querySelector("[aria-current]");
  marked?.removeAttribute("aria-current");
  $("lines").querySelector(`[data-seq="${seq}"]`)?.setAttribute("aria-current", "step");
  // An update of a live game must not pull the list away from someone who is reading it.
  if ($("lines").dataset.at !== String(seq)) revealLine();
  $("lines").dataset.at = seq;
}

export function revealLine() {
  const line = $("lines").querySelector("[aria-current]:not([hidden])");
  if (!line) return;
  // Only the list scrolls. `scrollIntoView` would move the whole page on a phone.
  const list = $("lines");
  const top = line.offsetTop - list.scrollTop;
  if (top < 0 || top + line.offsetHeight > list.clientHeight) list.scrollTop = line.offsetTop - list.clientHeight / 3;
}

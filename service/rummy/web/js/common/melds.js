// A hand laid out as the service judged it.

import { cardRow, cardsInWords } from "./cards.js";
import { classes, el } from "./dom.js";
import { inWords } from "./words.js";

export function meldsOf({ melds, loose }, wildRank) {
  // The cards of an invalid group are listed as loose too, and are shown once.
  const ungrouped = [...(loose ?? [])];
  for (const card of melds.filter((meld) => meld.kind === "invalid").flatMap((meld) => meld.cards)) {
    if (ungrouped.includes(card)) ungrouped.splice(ungrouped.indexOf(card), 1);
  }
  const groups = ungrouped.length ? [...melds, { kind: "loose", cards: ungrouped }] : melds;
  const drawn = groups.map((group) => meldOf(group, wildRank));
  return el("div", { class: "melds" }, drawn);
}

function meldOf({ kind, cards, reason }, wildRank) {
  const label =
    kind === "invalid" ? ["✗ ", cardsInWords(reason ?? "Not a meld")] : [kind !== "loose" && "✓ ", inWords(kind)];
  return el("figure", { class: classes("meld", kind) }, cardRow(cards, wildRank), el("figcaption", {}, label));
}

export function reasonsOf(reasons) {
  const items = reasons.map((reason) => el("li", {}, cardsInWords(reason)));
  return el("ul", { class: "reasons" }, items);
}

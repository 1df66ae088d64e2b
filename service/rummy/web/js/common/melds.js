// A hand laid out as the service judged it.

import { cardRow, cardsInWords } from "./cards.js";
import { classes, el } from "./dom.js";
import { inWords } from "./words.js";

export function kindOf({ kind, cards }, wilds) {
  // The service calls one or two wilds a set if they can join the other melds.
  if (kind === "set" && cards.length < 3) return cards.length > 1 ? "Spare wilds" : "Spare wild";
  // Where nothing is wild every sequence is pure, and there is no need to say so.
  return kind === "pure_sequence" && !wilds.length ? "Sequence" : inWords(kind);
}

export function meldsOf({ melds, loose, laid_off: laidOff = [] }, wilds) {
  // The cards of an invalid group are listed as loose too, and are shown once.
  const ungrouped = [...(loose ?? [])];
  for (const card of melds.filter((meld) => meld.kind === "invalid").flatMap((meld) => meld.cards)) {
    if (ungrouped.includes(card)) ungrouped.splice(ungrouped.indexOf(card), 1);
  }
  const rest = [
    { kind: "laid_off", cards: laidOff.map(({ card }) => card) },
    { kind: "loose", cards: ungrouped },
  ];
  const drawn = [...melds, ...rest.filter(({ cards }) => cards.length)].map((group) => meldOf(group, wilds));
  return el("div", { class: "melds" }, drawn);
}

function meldOf({ kind, cards, reason }, wilds) {
  const label =
    kind === "invalid"
      ? ["✗ ", cardsInWords(reason ?? "Not a meld")]
      : [kind !== "loose" && "✓ ", kindOf({ kind, cards }, wilds)];
  return el("figure", { class: classes("meld", kind) }, cardRow(cards, wilds), el("figcaption", {}, label));
}

/** Lists why a hand cannot be declared, but for what `meldsOf` already says under each of its `melds`. */
export function reasonsOf(reasons, melds = []) {
  const isNew = (reason) => !melds.some((meld) => meld.reason && reason.endsWith(meld.reason));
  const items = reasons.filter(isNew).map((reason) => el("li", {}, cardsInWords(reason)));
  return el("ul", { class: "reasons" }, items);
}

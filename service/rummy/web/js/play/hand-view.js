// The player's own cards, their points, and the buttons under them.

import { cardFace, cardName } from "../common/cards.js";
import { $, classes, el, show } from "../common/dom.js";
import { count, inWords } from "../common/words.js";
import { hasEnded } from "./game.js";

export const allowDrop = (event) => event.preventDefault();

export function showHand(view, hand, judge) {
  $("mine").hidden = $("keys").hidden = !hand.cards.length;
  const groups = hand.groups.map((group, index) => groupOf(view, hand, group, judge.grouped?.melds[index]));
  show($("hand"), groups);
  show($("points"), pointsOf(view, hand, judge));

  const may = (move) => view.legal_moves.includes(move);
  $("group").disabled = !hand.selected.size;
  for (const move of ["discard", "declare"]) {
    $(move).disabled = !may(move) || !hand.chosen;
    $(move).hidden = hasEnded(view);
  }
  $("drop").hidden = !may("drop");
  show($("drop"), `Drop for ${view.drop_points}`);
}

function groupOf(view, hand, group, verdict) {
  if (!group.length) return null;
  const dropBefore = (held) => (event) => {
    event.preventDefault();
    event.stopPropagation();
    hand.moveSelected(group, held);
  };
  const cards = group.map((held) =>
    cardFace(held.card, view.round.wild_rank, {
      "aria-pressed": String(hand.selected.has(held)),
      "data-drawn": held === hand.drawn,
      draggable: "true",
      onclick: () => hand.toggle(held),
      ondragstart: (event) => {
        event.dataTransfer.setData("text/plain", held.card);
        if (!hand.selected.has(held)) hand.select(held);
      },
      ondrop: dropBefore(held),
    }),
  );
  const melded = verdict && verdict.kind !== "invalid";
  const failed = verdict && !melded && group !== hand.groups.at(-1);
  const label = melded ? `✓ ${inWords(verdict.kind)}` : failed ? "✗ Not a meld" : verdict ? "Loose" : "…";
  const takesMore = [...hand.selected].some((held) => !group.includes(held));
  const add = { type: "button", "aria-label": "Move the selected cards here", onclick: () => hand.moveSelected(group) };
  return el(
    "figure",
    {
      class: classes("meld", melded && "melded", failed && "invalid"),
      ondragover: allowDrop,
      ondrop: dropBefore(null),
    },
    el("span", { class: "cards" }, cards),
    el("figcaption", { title: failed && verdict.reason }, label, el("button", { ...add, disabled: !takesMore }, "+")),
  );
}

function pointsOf(view, hand, { best, grouped }) {
  if (!best || !grouped) return "Counting…";
  if (best.can_declare && best.discard) {
    return el("strong", { class: "go-out" }, `You can declare, throwing the ${cardName(best.discard)}.`);
  }
  const asGrouped = hand.groups.length > 1 && !view.legal_moves.includes("discard") && grouped.points !== best.points;
  return [
    el("strong", {}, count(best.points, "point")),
    best.discard ? " after the best discard" : " at best",
    asGrouped && `, ${grouped.points} as grouped`,
  ];
}

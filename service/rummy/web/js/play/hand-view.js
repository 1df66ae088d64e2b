// The player's own cards, their points, and the buttons under them.

import { bySuit, cardFace, cardName, cardsInWords } from "../common/cards.js";
import { $, classes, el, show } from "../common/dom.js";
import { kindOf } from "../common/melds.js";
import { count, inWords } from "../common/words.js";
import { goingOut, wayOutOf } from "./judge.js";

export const handCards = () => [...$("hand").querySelectorAll(".card")];

export function showHand({ view }, hand, judge) {
  $("mine").hidden = $("keys").hidden = !hand.cards.length || !["playing", "scoring"].includes(view.status);
  if ($("mine").hidden) {
    show($("hand"));
    return;
  }
  const focused = document.activeElement;
  const [hadFocus, place] = [$("mine").contains(focused), handCards().indexOf(focused)];
  const inPlay = view.players[view.you].state === "playing";
  const groups = hand.groups.map((_, index) => groupOf(view, hand, index, inPlay && judge.grouped));
  show($("hand"), groups);
  $("hand").classList.toggle("out", !inPlay);
  show($("points"), inPlay && pointsOf(view, hand, judge));

  const may = (move) => view.legal_moves.includes(move);
  show($("order"), hand.nextOrder === bySuit ? " by suit" : " by rank");
  $("group").disabled = !hand.selected.size;
  const mustKeep = hand.chosen && hand.chosen.card === view.round.just_taken;
  $("discard").disabled = !may("discard") || !hand.chosen || mustKeep;
  const wayOut = wayOutOf(view);
  for (const move of ["declare", "knock"]) $(move).hidden = move !== wayOut;
  $(wayOut).disabled = !may(wayOut) || mustKeep || !(hand.chosen || judge.best?.can_declare);
  show($("way-out"), wayOut);
  if (hadFocus && (!focused.isConnected || focused.disabled)) focusCard(Math.max(place, 0));
}

export function focusCard(place) {
  const cards = handCards();
  cards[Math.min(place, cards.length - 1)]?.focus({ preventScroll: true });
}

function groupOf(view, hand, index, judged) {
  const group = hand.groups[index];
  if (!group.length) return null;
  const cards = group.map((held) =>
    cardFace(held.card, view.round.wilds, {
      "aria-pressed": String(hand.selected.has(held)),
      "data-held": held.id,
      "data-drawn": held === hand.drawn,
      onclick: () => hand.toggle(held),
    }),
  );
  const verdict = judged ? judged.melds[index] : null;
  const melded = verdict && verdict.kind !== "invalid";
  const failed = verdict && !melded && group !== hand.groups.at(-1);
  const label = melded ? `✓ ${kindOf(verdict, view.round.wilds)}` : failed ? "✗ Not a meld" : "Loose";
  const takesMore = [...hand.selected].some((held) => !group.includes(held));
  const add = { type: "button", "aria-label": "Move the selected cards here", onclick: () => hand.moveSelected(group) };
  return el(
    "figure",
    { class: classes("meld", melded && "melded", failed && "invalid"), "data-group": index },
    el("span", { class: "cards" }, cards),
    el(
      "figcaption",
      { title: failed && cardsInWords(verdict.reason) },
      verdict && [el("span", {}, label), " ", el("small", {}, count(judged.meld_points[index], "point"))],
    ),
    el("button", { ...add, class: "add", disabled: !takesMore }, "+"),
  );
}

function pointsOf(view, hand, { best, grouped }) {
  const mustDiscard = view.legal_moves.includes("discard");
  if (mustDiscard && hand.selected.size > 1) return `${hand.selected.size} cards are selected. To discard, select one.`;
  if (mustDiscard && hand.chosen && hand.chosen.card === view.round.just_taken) {
    return `You have just taken the ${cardName(hand.chosen.card)}, so it cannot be thrown in this turn.`;
  }
  if (!best) return "Counting…";
  const wayOut = wayOutOf(view);
  const amount = wayOut === "knock" ? `Deadwood ${best.points}` : count(best.points, "point");
  if (best.can_declare && view.legal_moves.includes(wayOut)) {
    const offer = `You can ${goingOut(wayOut, best.discard)}.`;
    return el("strong", { class: "go-out" }, wayOut === "knock" && `${amount}. `, offer);
  }
  const asGrouped = grouped && hand.groups.length > 1 && !mustDiscard && grouped.points !== best.points;
  return [
    el("strong", {}, amount),
    best.discard ? " after the best discard" : " at best",
    asGrouped && `, ${grouped.points} as grouped`,
    grouped && whyMeldsCount(grouped),
    wayOut === "knock" &&
      (view.round.knock_limit ? `. Knock on ${view.round.knock_limit} or less.` : ". Only gin may knock."),
  ];
}

function whyMeldsCount({ melds, meld_points: points, counted_because: because }) {
  const someCount = melds.some(({ kind }, index) => kind !== "invalid" && points[index] > 0);
  return someCount && `. Melds count too: ${inWords(because).toLowerCase()}.`;
}

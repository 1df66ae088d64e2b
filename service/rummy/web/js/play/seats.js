// Each seat, with its last move, the discards that it took and still holds, and its clock.

import { cardChip } from "../common/cards.js";
import { $, el, show } from "../common/dom.js";
import { seatOf, tag } from "../common/table.js";
import { joined } from "../common/words.js";

const MOVES = [
  "card_drawn",
  "card_discarded",
  "hand_declared",
  "player_dropped",
  "turn_missed",
  "discard_passed",
  "player_knocked",
];

export function showSeats({ view, roundEvents }) {
  const seats = view.players.map((player) => {
    const { seat, taken } = player;
    const marks = substitutionOf(player);
    const more = [
      el("p", { class: "last" }, lastTurnOf(roundEvents.filter(({ data }) => data.seat === seat))),
      el("p", { class: "taken" }, taken.length > 0 && ["Holds ", joined(taken.map(cardChip), " ")]),
      view.turn?.seat === seat && el("span", { class: "clock", role: "timer" }),
    ];
    return seatOf(view, player, { you: view.you, marks, more });
  });
  show($("seats"), seats);
}

function substitutionOf({ id, stand_in: isStandIn, former }) {
  if (isStandIn) return tag("Stand-in", "good");
  return former.length > 0 && former[0].id !== id && tag("Substitute", "good");
}

function lastTurnOf(events) {
  const moves = events.filter(({ type }) => MOVES.includes(type));
  const last = moves.at(-1);
  if (!last) return null;
  const draw = ({ data }) => (data.card ? ["Took ", cardChip(data.card)] : "Drew");
  if (last.type === "card_drawn") return draw(last);
  if (last.type === "turn_missed") return "Ran out of time";
  if (last.type === "player_dropped") return `Dropped for ${last.data.points}`;
  if (last.type === "discard_passed") return "Passed";
  if (last.type === "player_knocked") return "Knocked";
  const thrown = cardChip(last.data.card);
  if (last.actor === "clock") return ["The clock threw ", thrown];
  return [draw(moves.findLast(({ type }) => type === "card_drawn")), ", ", el("span", {}, "threw ", thrown)];
}

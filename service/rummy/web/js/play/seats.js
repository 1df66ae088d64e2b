// Each seat, with its last move, the discards that it took and still holds, and its clock.

import { cardChip } from "../common/cards.js";
import { $, el, show } from "../common/dom.js";
import { seatOf, tag } from "../common/table.js";
import { joined } from "../common/words.js";

export function showSeats({ view, scores, roundEvents }) {
  const seats = view.players.map((player) => {
    const { seat, taken } = player;
    const marks = substitutionOf(player, scores.rulings);
    const more = [
      el("p", { class: "last" }, lastTurnOf(roundEvents.filter(({ data }) => data.seat === seat))),
      el("p", { class: "taken" }, taken.length > 0 && ["Holds ", joined(taken.map(cardChip), " ")]),
      view.turn?.seat === seat && el("span", { class: "clock", role: "timer" }),
    ];
    return seatOf(view, player, { you: view.you, marks, more });
  });
  show($("seats"), seats);
}

function substitutionOf({ seat, id, bot }, rulings) {
  const changes = rulings.filter((ruling) => ruling.kind === "substitute" && ruling.seat === seat);
  if (!changes.length) return null;
  if (bot && changes.at(-1).previous.id === id) return tag("Stand-in", "good");
  return changes[0].previous.id !== id && tag("Substitute", "good");
}

function lastTurnOf(events) {
  const moves = events.filter(({ type }) => /^(card_|hand_declared|player_dropped|turn_missed)/.test(type));
  const last = moves.at(-1);
  if (!last) return null;
  const draw = ({ data }) => (data.card ? ["Took ", cardChip(data.card)] : "Drew");
  if (last.type === "card_drawn") return draw(last);
  if (last.type === "turn_missed") return "Ran out of time";
  if (last.type === "player_dropped") return `Dropped for ${last.data.points}`;
  const thrown = cardChip(last.data.card);
  if (last.actor === "clock") return ["The clock threw ", thrown];
  return [draw(moves.findLast(({ type }) => type === "card_drawn")), ", ", el("span", {}, "threw ", thrown)];
}

// The latest events in a few words each, for the eye and for a screen reader.

import { cardName } from "../common/cards.js";
import { $, el, show } from "../common/dom.js";
import { count, nameOf } from "../common/words.js";

const LINES = 8;

const TOLD = {
  player_ready: () => "is ready.",
  round_dealt: ({ round }) => `Round ${round} is dealt.`,
  card_drawn: ({ card }, secret) => {
    if (card) return `took the ${cardName(card)}.`;
    return secret ? `drew the ${cardName(secret.card)}.` : "drew from the stock.";
  },
  card_discarded: ({ card }) => `threw the ${cardName(card)}.`,
  hand_declared: ({ verdict }) => (verdict === "valid" ? "declared." : "made a wrong declaration."),
  player_dropped: ({ points }) => `dropped for ${count(points, "point")}.`,
  turn_missed: () => "ran out of time.",
  player_removed: () => "is out of the game.",
  stock_reshuffled: () => "The discards are shuffled into a new stock.",
  token_reissued: ({ seat }) => (seat === null ? "Spectators were given a new link." : "was given a new link."),
  ruling_made: ({ kind, reason }) => [`Ruling (${kind}): `, el("bdi", {}, reason)],
  round_scored: ({ round }) => `Round ${round} is scored.`,
  game_finished: () => "The game is over.",
  game_aborted: () => "The game was aborted.",
};

export function showActivity({ view, events }) {
  const sentence = ({ type, data, secret }) => {
    const subject = type !== "ruling_made" && view.players[data.seat];
    return [subject && [nameOf(subject), " "], TOLD[type](data, secret)];
  };
  const latest = events.filter(({ type }) => type in TOLD).slice(-LINES);
  const lines = latest.map((event) => el("li", {}, sentence(event)));
  show($("activity"), lines.reverse());
  show($("spoken"), latest.slice(-1).map(sentence));
}

// The latest events in a few words each, for the eye and for a screen reader.

import { cardName } from "../common/cards.js";
import { $, el, show } from "../common/dom.js";
import { count, nameOf } from "../common/words.js";

const LINES = 8;

const REMOVALS = { left: " left the game.", misses: " was removed for missing turns.", ruling: " was removed." };
const RULINGS = {
  note: () => "A note",
  adjust: () => "A ruling changed the totals",
  pause: () => "The game was paused",
  resume: () => "The game was resumed",
  extend: ({ seconds }) => `The turn was given ${count(seconds, "second")} more`,
  void: () => "The game was declared void",
  substitute: ({ player, previous }) => {
    if (player.id !== previous.id) return [nameOf(player), " took over from ", nameOf(previous)];
    return player.bot ? ["A bot stands in for ", nameOf(player)] : [nameOf(player), " is back"];
  },
};
const TOLD = {
  player_ready: (who) => [who, " is ready."],
  round_dealt: (_, { data }) => `Round ${data.round} is dealt.`,
  card_drawn: (who, { data, secret }) => {
    if (data.card) return [who, ` took the ${cardName(data.card)}.`];
    return [who, secret ? ` drew the ${cardName(secret.card)}.` : " drew from the stock."];
  },
  card_discarded: (who, { data, actor }) => {
    const threw = ` threw the ${cardName(data.card)}`;
    return ["player", "bot"].includes(actor)
      ? [who, threw, "."]
      : [actor === "clock" ? "The clock" : "The referee", threw, " for ", who, "."];
  },
  hand_declared: (who, { data }) => [who, data.verdict === "valid" ? " declared." : " made a wrong declaration."],
  discard_passed: (who) => [who, " passed the first discard."],
  player_knocked: (who, { data }) => [who, data.deadwood ? ` knocked on ${data.deadwood}.` : " went gin."],
  player_dropped: (who, { data }) => [who, ` dropped for ${count(data.points, "point")}.`],
  player_sat_out: (who, { data }) => [who, ` sits out the deal for ${count(data.points, "point")}.`],
  player_rejoined: (who, { data }) => [who, ` rejoined on ${data.total}.`],
  rejoin_passed: (who) => [who, " stays out."],
  split_offered: (who) => [who, " offered to split the pot."],
  turn_missed: (who) => [who, " ran out of time."],
  player_removed: (who, { data }) => [who, REMOVALS[data.reason]],
  stock_reshuffled: () => "The discards are shuffled into a new stock.",
  token_reissued: (who) => (who ? [who, " was given a new link."] : "Spectators were given a new link."),
  ruling_made: (who, { data, actor }) => {
    if (data.outage) return "The service was away, so the clock has been put back.";
    // The service writes its own reasons for the log, not for players.
    if (actor !== "operator") {
      if (data.kind === "pause") return "The game was paused, because nobody was playing.";
      return ["The game was resumed", who && [", because ", who, " is back"], "."];
    }
    return [RULINGS[data.kind]?.(data) ?? "A ruling", ": ", el("bdi", {}, data.reason)];
  },
  round_scored: (_, { seq, data }, game) => [
    `Round ${data.round} is scored.`,
    data.eliminated.map((seat) => [" ", nameOf(playerAt(game, { seq, data: { seat } })), " is eliminated."]),
  ],
  game_finished: () => "The game is over.",
  game_aborted: () => "The game was called off.",
};

/** Whoever held an event's seat at the time, which a substitute may have taken since. */
export function playerAt({ view }, { seq, data: { seat } }) {
  const player = view.players[seat];
  return player?.former.find(({ until }) => until > seq) ?? player;
}

export function showActivity(game) {
  const sentence = (event) => {
    const player = playerAt(game, event);
    return TOLD[event.type](player && nameOf(player), event, game);
  };
  const latest = game.events.filter(({ type }) => type in TOLD).slice(-LINES);
  const lines = latest.map((event) => el("li", {}, sentence(event)));
  show($("activity"), lines.reverse());
  show($("spoken"), latest.slice(-1).map(sentence));
}

// What the player is asked to do, and what they owe or stand to lose.

import { $, el, show } from "../common/dom.js";
import { count, joined, nameOf, outcomeOf } from "../common/words.js";
import { cannotReveal } from "./entropy.js";

const MISSES = {
  removes: ({ points }) => `you are removed from the game${points ? `, for ${count(points, "point")}` : ""}`,
  sits_out: ({ points }) => `you are out of this deal, for ${count(points, "point")}`,
  abandons: () => "the game is abandoned",
  pauses: () => "the game pauses",
  skips: () => "it is skipped",
};
/** What a turn asks for in each phase: as said of another player, and to the player. */
const TASKS = {
  offer: ["take the first discard, or pass", "take the first discard, or pass"],
  draw: ["draw", "draw a card"],
  discard: ["discard", "discard a card"],
};
const PAUSES = { idle: "Paused, because nobody was playing.", ruling: "The game is paused." };
const REMOVALS = {
  left: "You left the game.",
  misses: "You were removed from the game for missing turns.",
  ruling: "You were removed from the game by a ruling.",
};

export function showStatus(game) {
  for (const place of [$("status"), $("result-status")]) show(place, statusOf(game));
  $("result-status").hidden = Boolean(game.view.result);
  show($("warning"), !game.view.result && warningOf(game));
}

function statusOf({ view }) {
  const { turn, players, round } = view;
  if (view.result) return outcomeOf(view);
  if (view.paused) return PAUSES[view.paused_for];
  if (view.status === "waiting") {
    const names = view.waiting_on.map((seat) => (seat === view.you ? "you" : nameOf(players[seat])));
    if (view.legal_moves.includes("rejoin")) return "You are out. Will you buy back in?";
    if (round) return ["Waiting for ", joined(names, " and "), " to rejoin or stay out."];
    const what = players.every(({ ready }) => ready) ? " to finish the shuffle." : " to be ready.";
    return ["Waiting for ", joined(names, ", "), what];
  }
  if (!turn) return "Scoring the round…";
  const out = view.final_turn && [nameOf(players[round.first_out]), " has gone out. "];
  if (turn.seat !== view.you) return [out, nameOf(players[turn.seat]), ` is to ${TASKS[turn.phase][0]}.`];
  return [out, view.final_turn ? "This is your last turn" : "Your turn", `: ${TASKS[turn.phase][1]}.`];
}

function warningOf({ view, scores }) {
  const you = view.players[view.you];
  const pause = view.paused_for === "ruling" && scores.rulings.findLast(({ kind }) => kind === "pause");
  if (pause) return ["The reason: ", el("bdi", {}, pause.reason)];
  if (!you) return null;
  if (cannotReveal(view)) return "To finish the shuffle, open this link in the browser where you said you were ready.";
  const removal = REMOVALS[you.removed_for];
  if (you.owes !== null) return [`You are out of this deal: ${count(you.owes, "point")}. `, removal];
  if (removal) return removal;
  if (view.legal_moves.includes("rejoin")) return null;
  if (you.state === "eliminated")
    return `You reached the limit of ${view.elimination_total}, so you are out. You can watch the rest.`;
  if (you.state === "sitting_out") return "You sit this round out.";
  const miss = !view.paused && view.next_miss;
  if (miss && (you.misses > 0 || miss.effect !== "skips")) {
    const turn = view.turn?.seat === view.you ? "this" : "your next";
    const out = view.miss_eliminates ? ` That takes you to the limit of ${view.elimination_total}, and out.` : "";
    return `If you miss ${turn} turn, ${MISSES[miss.effect](miss)}.${out}`;
  }
  const offering = view.players.filter((player) => player.offered_split);
  const names = offering.map((player) => (player === you ? "you" : nameOf(player)));
  return names.length > 0 && ["A split is offered by ", joined(names, " and "), "."];
}

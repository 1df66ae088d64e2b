// How the game came out, and what a reader must know before trusting that.

import { $, el, show } from "../common/dom.js";
import { playerLink } from "../common/games.js";
import { joined, nameOf, outcomeOf, stateOf } from "../common/words.js";

const ABORTS = {
  not_ready: "Not every player was ready in time.",
  not_revealed: "A player did not reveal their entropy in time.",
  left_before_deal: "A player was gone before the first deal.",
  abandoned: "Every human had stopped playing.",
  ruling: "A ruling ended it.",
};

export function showHeadline(record) {
  const { view, caller, verification } = record;
  const state = view.paused ? "The game is paused." : outcomeOf(view);
  show($("outcome"), state, record.live && [" ", el("span", { class: "badge playing" }, "Following live")]);

  const remarks = [
    view.result?.status === "aborted" && ABORTS[view.result.reason],
    rulingsRemark(record),
    ...whoCannotWin(view),
    view.stacked && "Its cards were staged.",
  ];
  show($("remarks"), joined(remarks.filter(Boolean), " "));

  const [kind, verdict] = verdictOf(verification ?? { valid: false, ...view.damage });
  const facts = [
    joined(view.players.map(caller.game ? nameOf : playerLink), ", "),
    view.reference && [" · Reference: ", el("bdi", {}, view.reference)],
  ];
  show($("verified"), el("span", { class: `badge ${kind}` }, verdict), " ", el("span", { class: "hint" }, facts));
}

function rulingsRemark({ view, events }) {
  const end = events.find(({ type }) => type === "game_finished");
  if (!end) return null;
  if (String(end.data.winners) !== String(view.winners)) {
    const names = end.data.winners.map((seat) => nameOf(view.players[seat]));
    const change = view.winners.length ? "A ruling changed the winner:" : "A ruling took away the win:";
    return [el("strong", {}, change), " as played, ", joined(names, " and "), " had won."];
  }
  const inPlay = ({ seq, type, data }) =>
    seq < end.seq && type === "ruling_made" && ["adjust", "remove"].includes(data.kind);
  return events.some(inPlay) && "A ruling during play changed a total or removed a player, and may have decided it.";
}

/** A total that looks like the best one is no help to someone who is out. */
export function whoCannotWin({ players, result }) {
  if (result?.status !== "finished") return [];
  const removed = players.filter(({ state }) => state === "removed");
  return removed.map((player) => [
    nameOf(player),
    ` is out of the game (${stateOf(player).toLowerCase()}), and cannot win with any total.`,
  ]);
}

function verdictOf({ valid, complete, first_bad_seq: seq, reason }) {
  if (!valid) return ["bad", `✗ Verification failed${seq ? ` at event ${seq}` : ""}: ${reason}`];
  return complete ? ["good", "✓ Verified"] : ["playing", "✓ Sound so far; hidden cards are unchecked"];
}

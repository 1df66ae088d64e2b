// How the game came out, and what a reader must know before trusting that.

import { $, el, show } from "../common/dom.js";
import { playerLink, withBot } from "../common/games.js";
import { joined, listed, nameOf, outcomeOf, stateOf } from "../common/words.js";

const ABORTS = {
  not_ready: "Not every player was ready in time.",
  not_revealed: "A player did not reveal their part of the shuffle in time.",
  left_before_deal: "A player was gone before the first deal.",
  abandoned: "Every human had stopped playing.",
  ruling: "A ruling ended it.",
};

const OUT = {
  eliminated: () => "was eliminated, and cannot win with any total",
  removed: (player) => `is out of the game (${stateOf(player).toLowerCase()}), and cannot win with any total`,
  bonuses: () => "has the higher total only with the bonuses, which never change who won",
};

export function showHeadline(record, playhead) {
  const { view, caller, verification } = record;
  const state = view.paused ? "The game is paused." : outcomeOf(view);
  show($("outcome"), state, " ", followingOf(record, playhead));

  const remarks = [
    view.result?.status === "aborted" && ABORTS[view.result.reason],
    view.result?.reason === "split" && sharesRemark(view.result),
    ...view.players.map((each) => each.entries > 1 && [nameOf(each), ` rejoined ${timesOf(each.entries - 1)}.`]),
    rulingsRemark(record),
    ...whoCannotWin(record.account.scores?.cannot_win ?? [], view.players),
    view.stacked && "Its cards were staged.",
  ];
  show($("remarks"), joined(remarks.filter(Boolean), " "));

  const [kind, verdict] = verdictOf(verification ?? { valid: false, ...view.damage });
  const facts = [
    joined(
      view.players.map((player) => withBot(caller.game ? nameOf(player) : playerLink(player), player)),
      ", ",
    ),
    view.reference && [" · Reference: ", el("bdi", {}, view.reference)],
  ];
  show($("verified"), el("span", { class: `badge ${kind}` }, verdict), " ", el("span", { class: "hint" }, facts));
}

function followingOf({ live, inContact }, playhead) {
  if (!inContact) return el("span", { class: "badge bad" }, "No connection: this may be out of date");
  if (!live) return null;
  if (playhead.at === playhead.last) return el("span", { class: "badge playing" }, "Following live");
  return el(
    "button",
    { type: "button", class: "link on-screen", onclick: () => playhead.goTo(Infinity) },
    "Follow live",
  );
}

const timesOf = (number) => (number === 1 ? "once" : `${number} times`);

function sharesRemark({ standings }) {
  const shares = standings.filter((each) => each.shares).map((each) => [nameOf(each), ` ${each.shares}`]);
  return ["Shares of the pot: ", joined(shares, ", "), "."];
}

function rulingsRemark({ view, events, end }) {
  if (!end) return null;
  if (String(end.data.winners) !== String(view.winners)) {
    const names = end.data.winners.map((seat) => nameOf(view.players[seat]));
    const change = view.winners.length ? "A ruling changed the winner:" : "A ruling took away the win:";
    return [el("strong", {}, change), " as played, ", listed(names), " had won."];
  }
  const inPlay = ({ seq, type, data }) =>
    seq < end.seq && type === "ruling_made" && ["adjust", "remove"].includes(data.kind);
  return events.some(inPlay) && "A ruling during play changed a total or removed a player, and may have decided it.";
}

/** A sentence for each entry of the service's `cannot_win`. */
export const whoCannotWin = (cannotWin, players) =>
  cannotWin.map(({ seat, because }) => [nameOf(players[seat]), ` ${OUT[because](players[seat])}.`]);

function verdictOf({ valid, complete, first_bad_seq: seq, reason }) {
  if (!valid) return ["bad", `✗ Verification failed${seq ? ` at event ${seq}` : ""}: ${reason}`];
  return complete ? ["good", "✓ Verified"] : ["playing", "✓ Sound so far; hidden cards are unchecked"];
}

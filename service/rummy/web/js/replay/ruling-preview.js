// What a ruling would do, from the view before it and the service's preview.

import { el } from "../common/dom.js";
import { withBot } from "../common/games.js";
import { substitutionOf } from "../common/rulings.js";
import { whenOf } from "../common/times.js";
import { count, figure, listed, nameOf, outcomeOf, signed, stateOf } from "../common/words.js";
import { whoCannotWin } from "./headline.js";

/** All that a preview promises, as text that can be compared. Moves that leave this as it is do not matter. */
export function effectOf({ kind }, view) {
  if (kind === "note" || kind === "pause") return kind;
  const standings = view.players.map(({ id, bot, total }) => [id, bot, total]);
  const clock = kind === "extend" && [view.turn?.number, view.waiting_on, deadlineOf(view)];
  return JSON.stringify([standings, view.winners, view.result?.status, view.paused, clock]);
}

const deadlineOf = (view) => view.turn?.deadline ?? view.ready_by;

/** `repeated` is the event of an earlier ruling that did the same. */
export function previewOf(ruling, before, after, repeated) {
  const rows = after.players.map((player, seat) => {
    const was = before.players[seat];
    const change = player.total - was.total;
    return el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        withBot(nameOf(player), player),
        ["eliminated", "removed"].includes(player.state) && ` · ${stateOf(player)}`,
      ),
      el("td", {}, figure(was.total)),
      el("td", {}, change !== 0 && signed(change)),
      el("td", {}, el("strong", {}, figure(player.total))),
    );
  });
  const titles = ["Now", "Change", "After"].map((title) => el("th", { scope: "col" }, title));
  const newWinner = before.winners.length > 0 && String(before.winners) !== String(after.winners);
  return [
    el("h3", {}, "If you confirm"),
    repeated &&
      el("p", {}, el("strong", {}, `The same ruling was made at event ${repeated.seq}. This would repeat it.`)),
    el(
      "p",
      {},
      newWinner && el("strong", {}, "This changes who won. "),
      ruling.kind === "extend" && extensionOf(ruling, after),
      ruling.kind === "substitute" && [substitutionOf(ruling.player, before.players[ruling.seat]), ". "],
      outcomeAfter(after),
      whoCannotWin(after.cannot_win, after.players).map((remark) => [" ", remark]),
    ),
    el("table", {}, el("thead", {}, el("tr", {}, el("td", {}), titles)), el("tbody", {}, rows)),
  ];
}

function extensionOf({ seconds }, view) {
  const names = view.waiting_on.map((seat) => el("strong", {}, nameOf(view.players[seat])));
  const gets = `${names.length > 1 ? " get" : " gets"} ${count(seconds, "second")} more.`;
  return [listed(names), gets, ` The ${view.turn ? "turn" : "wait"} will end at `, whenOf(deadlineOf(view)), ". "];
}

function outcomeAfter(view) {
  if (!view.result) return view.paused ? "The game will be paused." : "The game will go on.";
  return view.result.status === "finished"
    ? outcomeOf(view)
    : `The game will be ${view.result.status}, with no winner.`;
}

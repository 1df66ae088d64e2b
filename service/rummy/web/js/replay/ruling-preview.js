// What a ruling would do, from the view before it and the service's preview.

import { el } from "../common/dom.js";
import { utcOf } from "../common/times.js";
import { nameOf, outcomeOf, signed, stateOf } from "../common/words.js";
import { whoCannotWin } from "./headline.js";

export function previewOf(before, after) {
  const rows = after.players.map((player, seat) => {
    const was = before.players[seat];
    const name = [nameOf(player), player.bot && ` (${player.bot} bot)`, player.id !== was.id && [" for ", nameOf(was)]];
    const change = player.total - was.total;
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, name, player.state !== was.state && ` · ${stateOf(player)}`),
      el("td", {}, was.total),
      el("td", {}, change !== 0 && signed(change)),
      el("td", {}, el("strong", {}, player.total)),
    );
  });
  const titles = ["Now", "Change", "After"].map((title) => el("th", { scope: "col" }, title));
  const deadline = after.turn?.deadline;
  const newWinner = before.winners.length > 0 && String(before.winners) !== String(after.winners);
  return [
    el("h3", {}, "If you confirm"),
    el("table", {}, el("thead", {}, el("tr", {}, el("td", {}), titles)), el("tbody", {}, rows)),
    el(
      "p",
      {},
      newWinner && el("strong", {}, "This changes who won. "),
      outcomeAfter(after),
      whoCannotWin(after).map((remark) => [" ", remark]),
      deadline && deadline !== before.turn?.deadline && ` The turn will end at about ${utcOf(deadline)}.`,
    ),
  ];
}

function outcomeAfter(view) {
  if (!view.result) return view.paused ? "The game will be paused." : "The game will go on.";
  return view.result.status === "finished"
    ? outcomeOf(view)
    : `The game will be ${view.result.status}, with no winner.`;
}

// The final standings, from the game's result.

import { classes, el } from "../common/dom.js";
import { bonusName } from "../common/scores.js";
import { count, figure, inWords, nameOf, signed, stateOf } from "../common/words.js";

const REASONS = {
  last_left: "Nobody else was left in the game.",
  ruling: "A ruling decided this result.",
  split: "The last players agreed to split the pot.",
  not_ready: "Not everyone was ready in time.",
  not_revealed: "Not everyone finished the shuffle in time.",
  left_before_deal: "A player left before the deal.",
  abandoned: "Nobody was playing.",
};

export function standingsOf(
  { result, players, winners, you },
  { totals_are: totalsAre, starting_total: start, bonuses },
) {
  // Where totals start from 0, the net would only repeat them.
  const hasNet = start !== 0 && result.status === "finished";
  const rows = result.standings
    .toSorted((one, other) => one.place - other.place)
    .map(({ seat, place, total, net, state, entries, shares }) => {
      const notes = [
        seat === you && "You",
        entries > 1 && count(entries - 1, "rejoin"),
        result.reason === "split" && shares > 0 && count(shares, "share"),
        players[seat].stand_in && "A bot stood in",
        state !== "playing" && stateOf(players[seat]),
      ].filter(Boolean);
      const earned = bonuses
        .filter((bonus) => bonus.seat === seat)
        .map((bonus) => `${bonusName(bonus)} ${signed(bonus.points)}`);
      const won = winners.includes(seat);
      return el(
        "tr",
        { class: classes(won && "won") },
        el("td", {}, place ?? "–"),
        el(
          "th",
          { scope: "row" },
          won && "★ ",
          nameOf(players[seat]),
          " ",
          el("small", {}, notes.join(" · ")),
          earned.map((text) => el("small", { class: "earned" }, text)),
        ),
        hasNet && el("td", {}, signed(net)),
        el("td", {}, totalsAre === "net_points" ? signed(total) : figure(total)),
      );
    });
  const headings = ["Place", "Player", hasNet && "Won or lost", inWords(totalsAre)].filter(Boolean);
  const head = headings.map((heading) => el("th", { scope: "col" }, heading));
  return [
    result.reason in REASONS && el("p", {}, REASONS[result.reason]),
    el("table", { class: "standings" }, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows)),
  ];
}

// The score sheet, and the working of one round.

import { classes, el } from "./dom.js";
import { meldsOf } from "./melds.js";
import { count, inWords, nameOf } from "./words.js";

/** `openRound` is called with the round whose number is pressed. */
export function sheetOf(scores, players, openRound) {
  const row = (title, cells) => el("tr", {}, el("th", { scope: "row" }, title), cells);
  const rounds = scores.rounds.map((round) => {
    const open = { type: "button", class: "link", onclick: () => openRound(round) };
    const cells = players.map(({ seat }) => cellOf(round, seat));
    return row(el("button", open, `Round ${round.number}`), cells);
  });
  // Long ids are cut short and may then look alike, so each column names its seat too.
  const names = players.map((player) =>
    el("th", { scope: "col", title: player.id }, nameOf(player), el("small", {}, `Seat ${player.seat}`)),
  );
  const totals = scores.totals.map((total) => el("td", {}, total));
  const table = el(
    "table",
    { class: "sheet" },
    el("thead", {}, el("tr", {}, el("td", {}), names)),
    el("tbody", {}, rounds),
    el("tfoot", {}, row(inWords(scores.totals_are), totals)),
  );
  return el("div", { class: "scrolls" }, table);
}

function cellOf(round, seat) {
  const hand = round.players.find((each) => each.seat === seat);
  const star = round.winner === seat && el("span", { role: "img", "aria-label": "Won with", class: "star" }, "★ ");
  return el("td", {}, star, hand ? hand.points : "–");
}

export const roundTitle = (round, players) => [nameOf(players[round.winner]), ` won round ${round.number}`];

export function roundOf(round, players) {
  const hands = round.players.map((hand) => {
    const won = hand.seat === round.winner;
    const facts = [inWords(hand.outcome), round.eliminated.includes(hand.seat) && "Eliminated"];
    return el(
      "li",
      { class: classes("hand-score", won && "won") },
      el(
        "p",
        {},
        el("strong", {}, won && "★ ", nameOf(players[hand.seat])),
        el("span", { class: "hint" }, facts.filter(Boolean).join(" · ")),
        el("span", { class: "figure" }, el("strong", {}, count(hand.points, "point")), ` · total ${hand.total}`),
      ),
      meldsOf(hand, round.wild_rank),
      hand.counted.length > 0 && el("p", { class: "hint" }, workingOf(hand)),
    );
  });
  return el("ul", { class: "hand-scores" }, hands);
}

function workingOf({ counted, uncapped_points: sum, basis, points }) {
  const parts = counted.map((each) => `${each.card} (${each.points})`).join(" + ");
  return `Counted: ${parts} = ${sum}${basis === "cap" ? `, capped at ${points}` : ""}`;
}

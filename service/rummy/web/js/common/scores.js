// The score sheet, and the working of one round.

import { cardChip } from "./cards.js";
import { classes, el } from "./dom.js";
import { meldsOf } from "./melds.js";
import { playersAt, rulingTitle } from "./rulings.js";
import { count, endingOf, inWords, joined, nameOf, signed } from "./words.js";

const LONGEST_NAME = 16;

/** Each round and ruling in order, with the totals after it. One that moved them also has its `changes`. */
export function entriesOf({ rounds, rulings, totals: last, starting_total: start }) {
  let totals = last.map(() => start);
  const entries = [...rounds, ...rulings].sort((one, other) => one.seq - other.seq);
  return entries.map((entry) => {
    const before = totals;
    const round = entry.players ? entry : null;
    const handOf = (seat) => round?.players.find((hand) => hand.seat === seat);
    totals = entry.totals ?? before.map((total, seat) => handOf(seat)?.total ?? total);
    const changes = before.map((total, seat) => (round && !handOf(seat) ? null : totals[seat] - total));
    return { round, ruling: round ? null : entry, totals, changes: round || entry.totals ? changes : null };
  });
}

/** Every column adds up to its total. `openRound` is called with the round whose number is pressed. */
export function sheetOf(scores, players, openRound) {
  const row = (title, cells) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, title),
      cells.map((cell) => el("td", {}, cell)),
    );
  const rows = entriesOf(scores).map(({ round, ruling, changes }) => {
    if (!changes) {
      const title = rulingTitle(ruling, playersAt(ruling.seq, players, scores.rulings));
      return el("tr", { class: "remark" }, el("td", { colspan: players.length + 1 }, title));
    }
    const open = { type: "button", class: "link", onclick: () => openRound(round) };
    const cells = changes.map((change) => (change === null ? "" : signed(change)));
    return row(round ? el("button", open, `Round ${round.number}`) : "Ruling", cells);
  });
  const names = players.map((player) =>
    el(
      "th",
      { scope: "col", title: player.id },
      el("bdi", {}, shortened(player.id)),
      el("small", {}, `Seat ${player.seat}`),
    ),
  );
  const start = players.map(() => scores.starting_total);
  const table = el(
    "table",
    { class: "sheet" },
    el("thead", {}, el("tr", {}, el("td", {}), names)),
    el("tbody", {}, row("Start", start), rows),
    el("tfoot", {}, row(inWords(scores.totals_are), scores.totals)),
  );
  return el("div", { class: "scrolls" }, table);
}

/** Ids often start alike, so a long one keeps both of its ends. */
function shortened(id) {
  const letters = [...id];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, 7).join("")}…${letters.slice(-7).join("")}` : id;
}

export const roundTitle = (round, players) => [nameOf(players[round.winner]), ` won round ${round.number}`];

export function roundOf(round, players) {
  const hands = round.players.map((hand) => {
    const facts = [endingOf(hand, round, players), round.eliminated.includes(hand.seat) && "Eliminated"];
    const change = hand.change !== hand.points && ` · ${signed(hand.change)}`;
    return el(
      "li",
      { class: classes("hand-score", hand.seat === round.winner && "won") },
      el(
        "p",
        {},
        el("strong", {}, nameOf(players[hand.seat])),
        el("span", { class: "hint" }, facts.filter(Boolean).join(" · ")),
        el(
          "span",
          { class: "figure" },
          el("strong", {}, count(hand.points, "point")),
          change,
          ` · total ${hand.total}`,
        ),
      ),
      meldsOf(hand, round.wild_rank),
      el("p", { class: classes("why", hand.counted_because) }, hand.explanation),
      hand.counted.length > 0 && el("p", { class: "hint working" }, workingOf(hand)),
    );
  });
  return el("ul", { class: "hand-scores" }, hands);
}

function workingOf({ counted, uncapped_points: sum }) {
  const parts = counted.map(({ card, points }) => [cardChip(card), `\u00a0${points}`]);
  return ["Counted: ", joined(parts, " + "), ` = ${sum}`];
}

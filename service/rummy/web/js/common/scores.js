// The score sheet, and the working of one round.

import { cardChip } from "./cards.js";
import { classes, el } from "./dom.js";
import { meldsOf } from "./melds.js";
import { rulingTitle } from "./rulings.js";
import { count, endingOf, figure, inWords, joined, nameOf, signed } from "./words.js";

const LONGEST_NAME = 16;
const BONUSES = { box: "Hands won" };

/**
 * Lists each round, ruling and rejoin in order, with the totals after it. One that moved them also has its `changes`,
 * by seat, with null for a seat that took no part.
 */
export function entriesOf({ rounds, rulings, rejoins, totals: last, starting_total: start }) {
  const entries = [
    ...rounds.map((round) => ({ seq: round.seq, round, rows: round.players })),
    ...rejoins.map((rejoin) => ({ seq: rejoin.seq, rejoin, rows: [rejoin] })),
    ...rulings.map((ruling) => ({ seq: ruling.seq, ruling, rows: adjustedBy(ruling) })),
  ];
  let totals = last.map(() => start);
  return entries
    .sort((one, other) => one.seq - other.seq)
    .map(({ rows, ...entry }) => {
      const rowOf = (seat) => rows?.find((row) => row.seat === seat);
      totals = totals.map((total, seat) => rowOf(seat)?.total ?? total);
      return { ...entry, totals, changes: rows && totals.map((_, seat) => rowOf(seat)?.change ?? null) };
    });
}

function adjustedBy({ totals, amount, seat: to, from_seat: from }) {
  return totals?.map((total, seat) => ({ seat, total, change: seat === to ? amount : seat === from ? -amount : 0 }));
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
  const rows = entriesOf(scores).map(({ round, ruling, rejoin, changes }) => {
    if (!changes) {
      return el("tr", { class: "remark" }, el("td", { colspan: players.length + 1 }, rulingTitle(ruling)));
    }
    const open = { type: "button", class: "link", onclick: () => openRound(round) };
    const cells = changes.map((change) => (change === null ? "" : signed(change)));
    return row(round ? el("button", open, `Round ${round.number}`) : rejoin ? "Rejoin" : "Ruling", cells);
  });
  const bonuses = [...new Set(scores.bonuses.map(({ kind }) => kind))].map((kind) => {
    const earnedBy = ({ seat }) => scores.bonuses.find((bonus) => bonus.kind === kind && bonus.seat === seat);
    return row(
      bonusName({ kind }),
      players.map((player) => (earnedBy(player) ? signed(earnedBy(player).points) : "")),
    );
  });
  const names = players.map((player) =>
    el(
      "th",
      { scope: "col", title: player.id },
      el("bdi", {}, shortened(player.id)),
      el("small", {}, `Seat ${player.seat}`),
    ),
  );
  const start = players.map(() => figure(scores.starting_total));
  const table = el(
    "table",
    { class: "sheet" },
    el("thead", {}, el("tr", {}, el("td", {}), names)),
    el("tbody", {}, row("Start", start), rows, bonuses),
    el("tfoot", {}, row(inWords(scores.totals_are), scores.totals.map(figure))),
  );
  return el("div", { class: "scrolls" }, table);
}

/** Ids often start alike, so a long one keeps both of its ends. */
function shortened(id) {
  const letters = [...id];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, 7).join("")}…${letters.slice(-7).join("")}` : id;
}

export function roundTitle({ number, winner, players }) {
  const hand = players.find(({ seat }) => seat === winner);
  return hand ? [nameOf(hand), ` won round ${number}`] : `Nobody won round ${number}`;
}

export const bonusName = ({ kind }) => BONUSES[kind] ?? `${inWords(kind)} bonus`;

/** Each hand of a scored round with its working, the winner's first. `players` says why any of them was removed. */
export function roundOf(round, players) {
  const winnerFirst = round.players.toSorted(
    (one, other) => (other.seat === round.winner) - (one.seat === round.winner),
  );
  const hands = winnerFirst.map((hand) => {
    const facts = [endingOf(hand, round, players), round.eliminated.includes(hand.seat) && "Eliminated"];
    return el(
      "li",
      { class: classes("hand-score", hand.seat === round.winner && "won") },
      el(
        "p",
        {},
        el("strong", {}, nameOf(hand)),
        el("span", { class: "hint" }, facts.filter(Boolean).join(" · ")),
        el("span", { class: "figure" }, figuresOf(hand)),
      ),
      meldsOf(hand, round.wilds),
      el(
        "div",
        { class: "explained" },
        el("p", { class: classes("why", hand.counted_because) }, hand.explanation),
        hand.counted.length > 0 && el("p", { class: "hint working" }, workingOf(hand)),
        hand.bonuses?.map((bonus) => el("p", { class: "bonus" }, `${bonusName(bonus)} ${signed(bonus.points)}`)),
      ),
    );
  });
  return el("ul", { class: "hand-scores" }, hands);
}

/** A hand that can have lay-offs is counted as deadwood, which is not itself the score. */
function figuresOf({ basis, points, change, total, laid_off: laidOff }) {
  const counted = laidOff ? `Deadwood ${points}` : count(points, "point");
  const amount = el("strong", {}, basis === "unscored" ? "No score" : counted);
  return [amount, change !== (laidOff ? 0 : points) && ` · ${signed(change)}`, ` · total ${figure(total)}`];
}

function workingOf({ counted, uncapped_points: sum }) {
  const parts = counted.map(({ card, points }) => [cardChip(card), `\u00a0${points}`]);
  return ["Counted: ", joined(parts, " + "), ` = ${sum}`];
}

// Each player's total, round by round. Lines differ in dash as well as colour.

import { el, svg } from "../common/dom.js";
import { entriesOf } from "../common/scores.js";
import { figure, inWords, nameOf } from "../common/words.js";

const [WIDTH, HEIGHT] = [360, 160];
const PLOT = { left: 40, right: WIDTH - 22, top: 10, bottom: HEIGHT - 22 };
const MOST_LABELS = 12;

/** `end` is the event that finished the game, if any has. */
export function chartOf(scores, players, end) {
  const steps = stepsOf(scores, end);
  const all = steps.flatMap(({ totals }) => totals);
  const low = Math.min(...all);
  const high = Math.max(...all, low + 2);
  const x = (index) => PLOT.left + ((PLOT.right - PLOT.left) * index) / (steps.length - 1);
  const y = (total) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (total - low)) / (high - low);

  const levels = [low, Math.round((low + high) / 2), high].map((total) => [
    svg("line", { class: "level", x1: PLOT.left, x2: PLOT.right, y1: y(total), y2: y(total) }),
    svg("text", { x: PLOT.left - 6, y: y(total) + 4, "text-anchor": "end" }, figure(total)),
  ]);
  const every = Math.ceil(steps.length / MOST_LABELS);
  const labels = steps.map(
    ({ label }, index) =>
      index % every === 0 && svg("text", { x: x(index), y: HEIGHT - 4, "text-anchor": "middle" }, label),
  );
  const line = (seat, points) => svg("polyline", { class: `series-${seat}`, points });
  const lines = players.map(({ seat }) =>
    line(seat, steps.map(({ totals }, index) => `${x(index)},${y(totals[seat])}`).join(" ")),
  );
  const legend = players.map((player) =>
    el(
      "span",
      {},
      svg("svg", { viewBox: "0 0 28 8", "aria-hidden": "true" }, line(player.seat, "0,4 28,4")),
      nameOf(player),
    ),
  );
  const about = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": `${inWords(scores.totals_are)} after each round`,
  };
  return [svg("svg", about, levels, labels, lines), el("figcaption", {}, legend)];
}

/** The totals at the start, and after each round, adjustment and rejoin, and the bonuses of the game's end. */
function stepsOf(scores, end) {
  const start = { seq: 0, label: "Start", totals: scores.totals.map(() => scores.starting_total) };
  const moved = entriesOf(scores)
    .filter(({ changes }) => changes)
    .map(({ seq, round, ruling, totals }) => ({
      seq,
      label: round?.number ?? (ruling ? "Ruling" : "Rejoin"),
      totals,
    }));
  const bonuses = end && scores.bonuses.length ? [{ seq: end.seq, label: "Bonus", totals: end.data.totals }] : [];
  return [start, ...moved, ...bonuses].sort((one, other) => one.seq - other.seq);
}

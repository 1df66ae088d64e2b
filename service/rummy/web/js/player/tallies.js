// What a player's finished games add up to, in all and in each variant.

import { el } from "../common/dom.js";
import { signed } from "../common/words.js";

const COUNTS = {
  games: "Games finished",
  wins: "Games won",
  aborted: "Aborted or void",
  rounds: "Rounds",
  rounds_won: "Rounds won",
  points: "Points against",
  drops: "Drops",
  wrong_declarations: "Wrong declarations",
  removals: "Left or removed",
};

export function talliesOf(tallies, variants) {
  const played = variants.filter(({ name }) => tallies?.variants[name]);
  if (!played.length) return el("p", { class: "hint" }, "No ended game of this player's has been counted yet.");
  const columns = [tallies, ...played.map(({ name }) => tallies.variants[name])];
  const row = (title, cellOf) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, title),
      columns.map((column) => el("td", {}, cellOf(column))),
    );
  const titles = ["All", ...played.map(({ title }) => title)].map((title) => el("th", { scope: "col" }, title));
  const rows = Object.entries(COUNTS).map(([name, title]) => row(title, (column) => column[name]));
  const net = row("Net change in total", (column) => "net" in column && signed(column.net));
  return el(
    "table",
    { class: "tallies" },
    el("thead", {}, el("tr", {}, el("td", {}), titles)),
    el("tbody", {}, rows, net),
  );
}

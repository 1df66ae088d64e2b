// The replay's score sheet, with its chart, its rulings and each round's hands.

import { $, el, show } from "../common/dom.js";
import { roundOf, roundTitle, sheetOf } from "../common/scores.js";
import { dateOf, inWords, nameOf } from "../common/words.js";
import { chartOf } from "./chart.js";
import { eventLink, fillTab } from "./tabs.js";

export function showScores({ view: { players }, scores, startingTotals }, goTo) {
  const rounds = (scores?.rounds ?? []).map((round) =>
    el(
      "article",
      { class: "entry" },
      el("h3", {}, el("span", {}, roundTitle(round, players)), eventLink(round.seq, goTo)),
      roundOf(round, players),
    ),
  );
  fillTab("rounds", rounds, scores ? "No round has been scored." : "A damaged log shows no scores.");
  $("scores").hidden = !scores;
  if (!scores) return;

  const sheet = sheetOf(scores, players, ({ seq }) => goTo(seq));
  show($("sheet"), sheet);
  show($("chart"), scores.rounds.length > 0 && chartOf(scores, players, startingTotals));
  const rulings = scores.rulings.map((ruling) => rulingOf(ruling, players, goTo));
  show($("rulings"), rulings);
}

function rulingOf({ seq, at, kind, reason, key_id: key, seat, amount, from_seat: from }, players, goTo) {
  const effect = [
    players[seat] && [": ", nameOf(players[seat])],
    amount && ` ${amount > 0 ? "+" : ""}${amount}`,
    players[from] && [" from ", nameOf(players[from])],
  ];
  return el(
    "article",
    { class: "entry" },
    el("h3", {}, el("span", {}, `Ruling · ${inWords(kind)}`, effect)),
    el("p", { class: "hint" }, dateOf(at), ` · key ${key} · `, eventLink(seq, goTo)),
    el("p", {}, el("bdi", {}, reason)),
  );
}

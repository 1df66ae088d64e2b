// The replay's score sheet, with its chart, its rulings and each round's hands.

import { $, el, show } from "../common/dom.js";
import { rulingTitle } from "../common/rulings.js";
import { roundOf, roundTitle, sheetOf } from "../common/scores.js";
import { utcOf, whenOf } from "../common/times.js";
import { chartOf } from "./chart.js";
import { whyMissing } from "./missing.js";
import { eventLink, fillTab } from "./tabs.js";

const IDLE = "Every human had missed their last turn.";

export function showRounds(record, account, goTo) {
  const rounds = (account.scores?.rounds ?? []).map((round) => {
    return el(
      "article",
      { class: "entry", "data-round": round.number },
      el("h3", {}, el("span", {}, roundTitle(round)), eventLink(round.seq, goTo)),
      roundOf(round, record.view.players),
    );
  });
  fillTab("rounds", rounds, account.scores ? "No round has been scored." : whyMissing(record, account, "hands"));
}

/** Totals and rulings are the same in every view, so they are drawn with the headline and wait for no other reply. */
export function showScores(record, goTo) {
  const { scores } = record.account;
  $("scores").hidden = !scores;
  if (!scores) return;
  const sheet = sheetOf(scores, record.view.players, ({ seq }) => goTo(seq));
  show($("sheet"), sheet);
  show($("chart"), scores.rounds.length > 0 && chartOf(scores, record.view.players, record.end));
  const rulings = scores.rulings.map((ruling) => rulingOf(ruling, goTo));
  show($("rulings"), rulings);
}

function rulingOf(ruling, goTo) {
  const { seq, at, actor, reason, key_id: key, outage } = ruling;
  const by = actor === "operator" ? `key ${key}` : actor === "player" ? "a player" : `the ${actor}`;
  return el(
    "article",
    { class: "entry" },
    el("h3", {}, el("span", {}, rulingTitle(ruling))),
    el("p", { class: "hint" }, whenOf(at), ` · by ${by} · `, eventLink(seq, goTo)),
    el(
      "p",
      {},
      actor === "clock" ? IDLE : el("bdi", {}, reason),
      outage && ` It was away from ${utcOf(outage.since)} to ${utcOf(outage.until)}.`,
    ),
  );
}

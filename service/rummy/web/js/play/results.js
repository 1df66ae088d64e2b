// The score sheet, and each round's result. The next deal follows at once, so a result stays up until it is closed.

import { $, el, show } from "../common/dom.js";
import { roundOf, roundTitle, sheetOf } from "../common/scores.js";
import { outcomeOf } from "../common/words.js";
import { hasEnded } from "./game.js";

let roundsShown = null;
let onShow = null;

export function showScores({ view, scores }) {
  const fill = (round) => {
    const final = hasEnded(view) && round.number === scores.rounds.length;
    const replay = el("a", { href: $("replay").href }, "See the replay");
    show($("result-title"), roundTitle(round, view.players));
    show(
      $("result-body"),
      final && el("p", { class: "final" }, outcomeOf(view), " ", replay),
      roundOf(round, view.players),
    );
  };
  const open = (round) => {
    onShow = round;
    fill(round);
    if ($("result").open) return;
    $("result").showModal();
    $("result").querySelector("button").focus({ preventScroll: true });
  };
  show($("sheet"), sheetOf(scores, view.players, open));

  roundsShown ??= scores.rounds.length;
  if (scores.rounds.length > roundsShown) open(scores.rounds.at(-1));
  else if ($("result").open) fill(onShow);
  roundsShown = scores.rounds.length;
}

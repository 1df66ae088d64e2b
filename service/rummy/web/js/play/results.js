// The score sheet, and the result of a round or of the game. A result leaves the focus alone, since play goes on.

import { $, el, show } from "../common/dom.js";
import { roundOf, roundTitle, sheetOf } from "../common/scores.js";
import { outcomeOf } from "../common/words.js";
import { standingsOf } from "./standings.js";

let roundsSeen = null;
let revisionSeen = null;
/** The number of the round that is on show, "final", or null. */
let onShow = null;

export function closeResult() {
  onShow = null;
  $("result").hidden = true;
}

export function showScores(game, events = []) {
  const { view, scores } = game;
  const open = (which) => {
    onShow = which;
    showScores(game);
    $("result-body").scrollTop = 0;
    $("result").scrollIntoView({ block: "nearest" });
  };
  const sheet = sheetOf(scores, view.players, (round) => open(round.number));
  show($("sheet"), sheet);
  $("open-standings").hidden = !view.result;
  $("open-standings").onclick = () => open("final");

  if (events.some(({ type, data }) => type === "card_drawn" && data.seat === view.you)) onShow = null;
  if (scores.rounds.length > (roundsSeen ?? Infinity)) onShow = view.result ? "final" : scores.rounds.length;
  if (view.result && view.result.revision !== revisionSeen) onShow = "final";
  [roundsSeen, revisionSeen] = [scores.rounds.length, view.result?.revision];

  $("result").hidden = onShow === null;
  $("afterwards").hidden = onShow !== "final";
  show($("close-result"), view.result ? "Close" : "Continue");
  if (onShow === "final") showFinal(game);
  else if (onShow) {
    const round = scores.rounds[onShow - 1];
    show($("result-title"), roundTitle(round, view.players));
    show($("result-body"), roundOf(round, view.players));
  }
}

function showFinal({ view, scores }) {
  const last = scores.rounds.find(({ number }) => number === view.round?.number);
  show($("result-title"), outcomeOf(view));
  show(
    $("result-body"),
    standingsOf(view, scores),
    last && [el("h3", {}, "The last round: ", roundTitle(last, view.players)), roundOf(last, view.players)],
  );
}

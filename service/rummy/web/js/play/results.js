// The score sheet, and the result of a round or of the game. A result leaves the focus alone, since play goes on.

import { $, el, show } from "../common/dom.js";
import { roundOf, roundTitle, sheetOf } from "../common/scores.js";
import { joined, nameOf, outcomeOf } from "../common/words.js";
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

  if (events.some(({ type, data }) => type === "card_drawn" && data.seat === view.you)) closeResult();
  // A result is drawn from both the view and the scores, which must be of the same moment.
  if (game.awaitsScores) return;
  roundsSeen ??= scores.rounds.length - (hasJustEnded(scores.rounds.at(-1), view) ? 1 : 0);
  if (scores.rounds.length > roundsSeen) onShow = view.result ? "final" : scores.rounds.length;
  if (view.result && view.result.revision !== revisionSeen) onShow = "final";
  [roundsSeen, revisionSeen] = [scores.rounds.length, view.result?.revision];

  $("result").hidden = onShow === null;
  $("afterwards").hidden = onShow !== "final";
  // Beside Rejoin and Stay out, Continue would look like a third answer.
  $("close-result").hidden = view.legal_moves.includes("rejoin");
  show($("close-result"), view.result ? "Close" : "Continue");
  if (onShow === "final") showFinal(game);
  else if (onShow) {
    const round = scores.rounds[onShow - 1];
    show($("result-title"), roundTitle(round), eliminatedIn(round));
    show($("result-body"), roundOf(round, view.players));
  }
}

/** Whether the viewer has yet to draw since this round was scored. Whoever only watches counts as the last to draw. */
function hasJustEnded(scored, { round, turn, players, you }) {
  if (!scored) return false;
  const hasDrawn = ({ seat, turns }) => turns > (turn?.seat === seat && turn.phase !== "discard" ? 1 : 0);
  const isPlaying = (player) => player?.state === "playing";
  const waitedFor = isPlaying(players[you]) ? [players[you]] : players.filter(isPlaying);
  return scored.number === round.number || !waitedFor.every(hasDrawn);
}

function eliminatedIn({ players, eliminated }) {
  const names = players.filter(({ seat }) => eliminated.includes(seat)).map(nameOf);
  return names.length > 0 && [". ", joined(names, " and "), names.length > 1 ? " are out." : " is out."];
}

function showFinal({ view, scores }) {
  const last = scores.rounds.find(({ number }) => number === view.round?.number);
  show($("result-title"), outcomeOf(view));
  show(
    $("result-body"),
    standingsOf(view, scores),
    last && [el("h3", {}, "The last round: ", roundTitle(last)), roundOf(last, view.players)],
  );
}

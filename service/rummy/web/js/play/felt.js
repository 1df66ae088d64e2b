// The piles, the title, and the buttons that come and go with the legal moves.

import { $, show } from "../common/dom.js";
import { pilesOf } from "../common/table.js";

/** A draw can be answered between the clicks of a double click, and the second would then be another move. */
const once = (move) => (event) => event.detail > 1 || move();

export function showFelt({ view, howToPlay }, hand, moves) {
  const may = (move) => view.legal_moves.includes(move);
  const yourTurn = !view.paused && view.turn?.seat === view.you;
  document.title = `${yourTurn ? "Your turn · " : ""}${howToPlay.title} · Rummy Referee`;
  show(
    $("title"),
    howToPlay.title,
    [view.round && roundOf(view), goalOf(view), view.you === null && "Watching"]
      .filter(Boolean)
      .map((part) => ` · ${part}`),
  );

  // A pile stays pressable out of turn, so that the referee can say why not.
  const buttons = {
    stock: { id: "stock", "data-open": may("draw_stock"), "aria-keyshortcuts": "s", onclick: once(moves.drawStock) },
    discards: {
      id: "discards",
      "data-open": may("draw_discard") || (may("discard") && Boolean(hand.chosen)),
      "aria-keyshortcuts": !may("discard") && "t",
      onclick: once(may("discard") ? () => hand.chosen && moves.discard() : moves.drawDiscard),
    },
  };
  const isPlaying = !view.result && view.players[view.you]?.state === "playing";
  show($("piles"), pilesOf(view, isPlaying ? buttons : {}));
  $("prompt").classList.toggle("yours", yourTurn);
  $("ready").hidden = !may("ready") || view.paused;
  $("open-history").hidden = !view.round;
  $("leave").hidden = !may("leave");
  $("pass").hidden = !may("pass") || !view.turn;
  $("drop").hidden = !may("drop");
  show($("drop"), `Drop for ${view.drop_points}`);
}

const goalOf = ({ elimination_total: limit, options: { target } }) =>
  limit ? `Out\u00a0at\u00a0${limit}` : target && `First\u00a0to\u00a0${target}`;

function roundOf({ round: { number }, rounds }) {
  if (rounds === null) return `Round ${number}`;
  return number > rounds ? "Tie-break" : `Round ${number} of ${rounds}`;
}

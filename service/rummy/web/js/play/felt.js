// The public part of the table, and what the player is asked to do.

import { $, show } from "../common/dom.js";
import { pilesOf, seatOf } from "../common/table.js";
import { nameOf, outcomeOf } from "../common/words.js";
import { hasEnded } from "./game.js";
import { allowDrop } from "./hand-view.js";

/** A draw can be answered between the clicks of a double click, and the second would then be another move. */
const once = (move) => (event) => event.detail > 1 || move();

export function showFelt(view, title, moves) {
  const may = (move) => view.legal_moves.includes(move);
  const yourTurn = view.turn?.seat === view.you;
  document.title = `${yourTurn ? "Your turn · " : ""}${title} · Rummy Referee`;
  show($("title"), title, view.round && ` · Round ${view.round.number}`, view.you === null && " · Watching");
  const seats = view.players.map((player) => seatOf(view, player, { you: view.you }));
  show($("seats"), seats);

  // A pile stays pressable out of turn, so that the referee can say why not.
  const buttons = {
    stock: { id: "stock", "data-open": may("draw_stock"), "aria-keyshortcuts": "s", onclick: once(moves.drawStock) },
    discards: {
      id: "discards",
      "data-open": may("draw_discard"),
      "aria-keyshortcuts": !may("discard") && "t",
      onclick: once(may("discard") ? moves.discard : moves.drawDiscard),
      ondragover: may("discard") && allowDrop,
      ondrop: (event) => {
        event.preventDefault();
        moves.discard();
      },
    },
  };
  show($("piles"), pilesOf(view, may("leave") ? buttons : {}));
  show($("status"), statusOf(view));
  $("prompt").classList.toggle("yours", yourTurn);
  $("ready").hidden = !may("ready");
  $("leave").hidden = !may("leave");
}

function statusOf(view) {
  const { turn, players, round } = view;
  if (hasEnded(view)) return outcomeOf(view);
  if (view.status === "waiting") return "Waiting until everyone is ready.";
  if (!turn) return "Scoring the round…";
  const out = round.first_out !== null && [nameOf(players[round.first_out]), " has gone out. "];
  if (turn.seat !== view.you) return [out, nameOf(players[turn.seat]), ` is to ${turn.phase}.`];
  return [out, turn.phase === "draw" ? "Your turn: draw a card." : "Your turn: discard a card."];
}

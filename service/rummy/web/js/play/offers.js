// The moves that belong to no turn: ending an idle pause, rejoining, and agreeing to a split.

import { $, el, show } from "../common/dom.js";

/** A result may cover the prompt just when an answer is wanted, so both have these buttons. */
export function showOffers({ view }, moves) {
  const may = (move) => view.legal_moves.includes(move);
  const button = (text, onclick, look = "primary") => el("button", { type: "button", class: look, onclick }, text);
  const isSplitOffered = view.players.some((player) => player.offered_split);
  for (const place of document.querySelectorAll(".offers")) {
    show(
      place,
      may("ready") && view.paused && button("I am back", moves.resume),
      may("rejoin") && [
        button("Stay out", moves.stayOut, null),
        button(`Rejoin on ${view.rejoin_total}`, moves.rejoin),
      ],
      may("offer_split") && isSplitOffered && button("Split the pot…", moves.split, null),
    );
  }
  $("split").hidden = !may("offer_split");
}

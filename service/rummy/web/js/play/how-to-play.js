// The game's rules, in the service's words.

import { $, el, show } from "../common/dom.js";
import { receiptFor } from "./entropy.js";

export function openHowToPlay({ view, howToPlay: { title, sections } }) {
  show($("rules-title"), `How to play ${title}`);
  show(
    $("rules-body"),
    sections.map(({ heading, text }) => el("section", {}, el("h3", {}, heading), el("p", {}, text))),
  );
  const receipt = receiptFor(view);
  $("receipt").hidden = !receipt;
  $("receipt").href = `data:application/json,${encodeURIComponent(JSON.stringify(receipt))}`;
  $("rules").showModal();
}

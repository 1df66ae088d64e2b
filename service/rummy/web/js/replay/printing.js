// The dispute report: whose view it is, and how much of the game it covers.

import { $, el, show } from "../common/dom.js";
import { reporting } from "../common/notice.js";
import { utcOf } from "../common/times.js";

/** `update` brings the record and the page up to date. */
export function offerPrinting(record, playhead, update) {
  const reader = { seat: "this player", spectator: "a spectator" }[record.caller.role] ?? "support";
  const whoseView = () =>
    playhead.seat === null
      ? `It shows all that ${reader} may see.`
      : ["It shows the game as ", el("bdi", {}, record.holdersOf(playhead.seat)), " saw it."];

  $("print").onclick = () => {
    const deals = record.events.filter(({ type }) => type === "round_dealt");
    const rounds = deals.map(({ data }) => el("option", { value: data.round }, `Round ${data.round} only`));
    show($("print-round"), el("option", { value: "" }, "The whole game"), rounds);
    show($("print-view"), whoseView());
    $("printing").returnValue = "";
    $("printing").showModal();
  };
  $("printing").onclose = reporting(async () => {
    if ($("printing").returnValue === "print") await update().finally(() => print());
    else $("print-round").value = "";
  });

  // The browser's own Print command comes here too.
  addEventListener("beforeprint", () => {
    const round = $("print-round").value;
    for (const part of document.querySelectorAll("[data-round]")) {
      part.classList.toggle("on-screen", round !== "" && part.dataset.round !== round);
    }
    const { version, at } = record.view;
    const covers = `This report covers ${round ? `round ${round} only` : "the whole game"}. `;
    show($("scope"), covers, whoseView(), ` The log's last event was ${version}, at ${utcOf(at)}.`);
  });
  addEventListener("afterprint", () => {
    $("print-round").value = "";
  });
}

// The dispute report: whose view it is, and how much of the game it covers.

import { $, el, show } from "../common/dom.js";

export function offerPrinting(record, playhead) {
  const whoseView = () =>
    playhead.seat === null
      ? `It shows all that this ${record.caller.role} may see.`
      : ["It shows the game as ", el("bdi", {}, record.holdersOf(playhead.seat)), " saw it."];

  $("print").onclick = () => {
    const deals = record.events.filter(({ type }) => type === "round_dealt");
    const rounds = deals.map(({ data }) => el("option", { value: data.round }, `Round ${data.round} only`));
    show($("print-round"), el("option", { value: "" }, "The whole game"), rounds);
    show($("print-view"), whoseView());
    $("printing").returnValue = "";
    $("printing").showModal();
  };
  $("printing").onclose = () => {
    if ($("printing").returnValue === "print") print();
    else $("print-round").value = "";
  };

  // The browser's own Print command comes here too.
  addEventListener("beforeprint", () => {
    const round = $("print-round").value;
    for (const part of document.querySelectorAll("[data-round]")) {
      part.classList.toggle("on-screen", round !== "" && part.dataset.round !== round);
    }
    show($("scope"), `This report covers ${round ? `round ${round} only` : "the whole game"}. `, whoseView());
  });
  addEventListener("afterprint", () => {
    $("print-round").value = "";
  });
}

// Every card that has gone to the discards in this round, with who threw it and who took it.

import { cardFace } from "../common/cards.js";
import { $, classes, el, show } from "../common/dom.js";
import { nameOf } from "../common/words.js";
import { playerAt } from "./activity.js";

export function showHistory(game) {
  if (!$("history").open) return;
  const pile = [];
  const all = [];
  for (const event of game.roundEvents) {
    const { type, data, actor } = event;
    const who = () => nameOf(playerAt(game, event));
    if (type === "stock_reshuffled") {
      for (const each of pile.splice(0, pile.length - 1)) each.fate = "Back in the stock";
    } else if (type === "card_drawn" && data.card) {
      pile.pop().fate = ["Taken by ", who()];
    } else if (type === "round_dealt" || data.card) {
      const source = type === "round_dealt" ? "Turned up" : [who(), actor === "clock" && "’s clock"];
      all.push({ card: data.card ?? data.discard, source });
      pile.push(all.at(-1));
    }
  }
  const items = all.map(({ card, source, fate }) =>
    el(
      "li",
      { class: classes(fate && "gone") },
      cardFace(card, game.view.round.wilds),
      el("span", {}, source),
      fate && el("strong", {}, fate),
    ),
  );
  show($("history-body"), items.reverse());
}

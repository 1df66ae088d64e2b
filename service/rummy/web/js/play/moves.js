// What the player can do, with a question first where a move is costly.

import { randomHex } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { meldsOf } from "../common/melds.js";
import { clearNotice, notify, oneAtATime, reporting } from "../common/notice.js";
import { count } from "../common/words.js";

export function movesFor(game, hand, judge) {
  let deciding = null;
  const inTurn = reporting(async (action) => {
    const { view } = game;
    // A double click is one move. Once the table has moved on, a late answer holds nothing up.
    if (deciding === view.version) return;
    deciding = view.version;
    clearNotice();
    try {
      // The turn is noted now, so that a move that waited on a question cannot land on a later one.
      await action((move) => game.move({ ...move, expected_turn: view.turn?.number }), view);
    } finally {
      if (deciding === view.version) deciding = null;
    }
  });
  const withCard = (action) => () =>
    inTurn((send, view) => (hand.chosen ? action(hand.chosen, send, view) : notify("Select one card to discard.")));

  return {
    drawStock: () => inTurn((send) => send({ type: "draw_stock" })),
    drawDiscard: () => inTurn((send) => send({ type: "draw_discard" })),
    discard: withCard(({ card }, send) => send({ type: "discard", card })),
    declare: withCard(async (thrown, send, view) => {
      const cards = hand.held.filter((held) => held !== thrown).map(({ card }) => card);
      const verdict = await judge.evaluate(view, { cards });
      if (verdict.can_declare || (await warnOf(verdict, view))) await send({ type: "declare", card: thrown.card });
    }),
    drop: () =>
      inTurn(async (send, view) => {
        const cost = `You sit out the rest of this round, for ${count(view.drop_points, "point")}.`;
        if (await ask("Drop this hand?", cost, "Drop")) await send({ type: "drop" });
      }),
    leave: oneAtATime(async () => {
      const cost = "You give up the game, and cannot come back to it.";
      if (await ask("Leave the game?", cost, "Leave")) await game.move({ type: "leave" });
    }),
    ready: (words) => game.move({ type: "ready", entropy: `${words} ${randomHex()}`.trim() }),
    arrange: oneAtATime(async () => hand.arrange(await judge.bestOf(game.view, hand.cards))),
  };
}

function warnOf(verdict, { round, options }) {
  const body = [
    meldsOf(verdict, round.wild_rank),
    el("p", {}, verdict.reasons.join(" ")),
    options.max_points && el("strong", {}, `A wrong declaration costs ${count(options.max_points, "point")}.`),
  ];
  return ask("This would be a wrong declaration", body, "Declare anyway");
}

function ask(title, body, yes) {
  const dialog = $("question");
  show($("question-title"), title);
  show($("question-body"), body);
  show($("question-yes"), yes);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onsubmit = ({ submitter }) => resolve(submitter.value === "yes");
    dialog.onclose = () => dialog.open || resolve(false);
  });
}

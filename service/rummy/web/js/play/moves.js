// What the player can do, with a question first where a move is costly.

import { cardName } from "../common/cards.js";
import { el } from "../common/dom.js";
import { meldsOf, reasonsOf } from "../common/melds.js";
import { clearNotice, notify, oneAtATime, reporting } from "../common/notice.js";
import { count } from "../common/words.js";
import { readyMove } from "./entropy.js";
import { ask } from "./question.js";

export function movesFor(game, hand, judge) {
  let deciding = null;
  const inTurn = reporting(async (action) => {
    const { view } = game;
    // A double click is one move. Once the table has moved on, a late answer holds nothing up.
    if (deciding === view.version) return;
    deciding = view.version;
    clearNotice();
    const stillApplies = ({ turn, paused }) =>
      !paused && turn?.number === view.turn?.number && turn?.phase === view.turn?.phase;
    try {
      await action({
        view,
        // The turn is noted now, so that a move that waited cannot land on a later one.
        send: (type, card) => game.move({ type, card, expected_turn: view.turn?.number }),
        confirm: async (question) =>
          stillApplies(game.view) ? ask({ ...question, stillApplies }) : notify("Your move did not go through."),
      });
    } finally {
      if (deciding === view.version) deciding = null;
    }
  });
  const winningDiscard = () => judge.best?.can_declare && judge.best.discard;

  async function discard({ send, confirm }) {
    if (!hand.chosen) return notify("Select one card to discard.");
    const [{ card }, winning] = [hand.chosen, winningDiscard()];
    const choice = winning ? await confirm(missedWin(winning)) : "Discard anyway";
    if (choice === "Declare") await send("declare", winning);
    else if (choice) await send("discard", card);
  }

  async function declare({ view, send, confirm }) {
    const card = hand.chosen?.card ?? winningDiscard();
    const { cards } = hand;
    cards.splice(cards.indexOf(card), 1);
    const verdict = card === winningDiscard() ? judge.best : await judge.evaluate(view, { cards });
    if (verdict.can_declare || (await confirm(falseDeclaration(verdict, view)))) await send("declare", card);
  }

  async function drop({ view, send, confirm }) {
    const body = `You sit out the rest of this deal, for ${count(view.drop_points, "point")}.`;
    if (await confirm({ title: "Drop this hand?", body, choices: [["Drop", "danger"]] })) await send("drop");
  }

  return {
    drawStock: () => inTurn(({ send }) => send("draw_stock")),
    drawDiscard: () => inTurn(({ send }) => send("draw_discard")),
    discard: () => inTurn(discard),
    declare: () => inTurn(declare),
    drop: () => inTurn(drop),
    leave: oneAtATime(async () => (await ask(leaving(game.view))) && game.move({ type: "leave" })),
    ready: async (words) => game.move(await readyMove(game.view, words)),
    resume: oneAtATime(() => game.move({ type: "ready" })),
    arrange: oneAtATime(async () => hand.arrange(judge.best ?? (await judge.bestOf(game.view, hand.cards)))),
  };
}

const missedWin = (card) => ({
  title: "You can declare",
  body: `Your hand is complete if you throw the ${cardName(card)}. If you only discard, the round goes on.`,
  choices: [
    ["Discard anyway", "danger"],
    ["Declare", "primary"],
  ],
});

function falseDeclaration(verdict, { round, wrong_declaration_points: points }) {
  const stands = points !== null;
  const cost = stands && el("strong", {}, `A wrong declaration costs ${count(points, "point")}.`);
  return {
    title: stands ? "This would be a wrong declaration" : "This hand cannot be declared",
    body: [cost, meldsOf(verdict, round.wild_rank), reasonsOf(verdict.reasons)],
    choices: stands ? [["Declare anyway", "danger"]] : [],
  };
}

function leaving({ leave_points: points, round }) {
  const cost = points === null ? "Your hand is scored as it stands." : `It costs ${count(points, "point")}.`;
  return {
    title: "Leave the game?",
    body: round
      ? [points !== 0 && el("strong", {}, cost), el("p", {}, "You cannot win the game, or come back to it.")]
      : "Nothing has been dealt, so the game is called off for everyone.",
    choices: [["Leave", "danger"]],
    stillApplies: (view) => view.legal_moves.includes("leave") && view.leave_points === points,
  };
}

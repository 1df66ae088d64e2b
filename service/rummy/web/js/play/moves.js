// What the player can do, with a question first where a move is costly. Each question names its card.

import { cardName } from "../common/cards.js";
import { el } from "../common/dom.js";
import { meldsOf, reasonsOf } from "../common/melds.js";
import { notify, oneAtATime } from "../common/notice.js";
import { count, inWords, nameOf } from "../common/words.js";
import { readyMove } from "./entropy.js";
import { goingOut, wayOutOf } from "./judge.js";

const [DISCARD, ANYWAY, BEST_CARD] = ["Discard anyway", "Declare anyway", "Throw that card"];

export function movesFor(game, hand, judge, presses) {
  function discard() {
    if (!hand.chosen) return notify("Select one card to discard.");
    const [{ card }, { cards }] = [hand.chosen, hand];
    presses.run(`discard the ${cardName(card)}`, async ({ view, signal, play, confirm }) => {
      const best = await judge.bestOf(view, cards, signal);
      // To play on with some deadwood, where one could knock, is an ordinary choice.
      const choice = best.can_declare && best.points === 0 ? await confirm(missedWin(view, card, best)) : DISCARD;
      if (choice === DISCARD) await play({ type: "discard", card });
      else if (choice) await play({ type: wayOutOf(view), card: best.discard });
    });
  }

  /** Declares or knocks, with the selected card or else the best one. */
  function goOut() {
    const [type, card, { cards, layout }] = [wayOutOf(game.view), hand.chosen?.card ?? judge.best.discard, hand];
    presses.run(goingOut(type, card), async ({ view, signal, play, confirm }) => {
      const best = await judge.bestOf(view, cards, signal);
      const kept = cards.toSpliced(cards.indexOf(card), 1);
      const verdict = card === best.discard ? best : await judge.evaluate(view, { cards: kept }, signal);
      const choice = verdict.can_declare ? ANYWAY : await confirm(wrongCard(view, card, verdict, best));
      if (choice === BEST_CARD) await play({ type, card: best.discard });
      else if (choice && type === "knock")
        await play({ type, card, melds: await ownMelds(view, layout, card, verdict, signal) });
      else if (choice) await play({ type, card });
    });
  }

  /** A knocker's melds decide what can be laid off, so the player's own groups stand if they are as good as any. */
  async function ownMelds(view, layout, thrown, best, signal) {
    const groups = layout.map((group) => group.filter((card) => card !== thrown)).filter((group) => group.length);
    const { points, melds } = await judge.evaluate(view, { melds: groups }, signal);
    return points === best.points
      ? melds.filter(({ kind }) => kind !== "invalid").map(({ cards }) => cards)
      : undefined;
  }

  const inTurn = (what, type) => () => presses.run(what, ({ play }) => play({ type }));
  const atAnyTime = (what, type) => () => presses.run(what, ({ send }) => send({ type }));
  /** `how` is "play" for a move of this turn, and "send" for one of any time. */
  const askingFirst = (what, type, question, how) => () =>
    presses.run(what, async (press) => (await press.confirm(question(press.view))) && press[how]({ type }));
  return {
    drawStock: inTurn("draw from the stock", "draw_stock"),
    drawDiscard: inTurn("take the discard", "draw_discard"),
    pass: inTurn("pass", "pass"),
    discard,
    goOut,
    drop: askingFirst("drop", "drop", dropping, "play"),
    leave: askingFirst("leave the game", "leave", leaving, "send"),
    split: askingFirst("offer a split", "offer_split", splitting, "send"),
    rejoin: atAnyTime("rejoin", "rejoin"),
    stayOut: atAnyTime("stay out", "pass"),
    ready: (words) =>
      presses.run("say that you are ready", async ({ view, send }) => send(await readyMove(view, words))),
    resume: atAnyTime("say that you are back", "ready"),
    arrange: oneAtATime(async () => hand.arrange(await judge.bestOf(game.view, hand.cards))),
  };
}

function missedWin(view, card, best) {
  const type = wayOutOf(view);
  return {
    title: `You can ${type}`,
    body: [
      `Your hand is complete if you ${goingOut(type, best.discard)}. `,
      `If you only discard the ${cardName(card)}, the round goes on.`,
    ],
    choices: [
      [DISCARD, "danger"],
      [inWords(type), "primary"],
    ],
  };
}

const outAt = ({ elimination_total: limit }) => `That takes you to ${limit} or more, which puts you out of the game.`;

function wrongCard(view, card, verdict, best) {
  const [type, points] = [wayOutOf(view), view.wrong_declaration_points];
  // Some games refuse a wrong declaration, and others accept it at a cost.
  const isAccepted = points !== null;
  const cost = `A wrong declaration costs ${count(points, "point")}. `;
  const another = best.can_declare && best.discard;
  return {
    title: isAccepted
      ? `Throwing the ${cardName(card)} would be a wrong declaration`
      : `You cannot ${goingOut(type, card)}`,
    body: [
      isAccepted && el("strong", {}, cost, view.wrong_declaration_eliminates && outAt(view)),
      another && el("strong", { class: "way-out" }, `You can ${type} if you throw the ${cardName(another)} instead.`),
      meldsOf(verdict, view.round.wilds),
      reasonsOf(verdict.reasons, verdict.melds),
    ],
    choices: [isAccepted && [ANYWAY, "danger"], another && [BEST_CARD, "primary"]].filter(Boolean),
  };
}

function dropping(view) {
  const points = count(view.drop_points, "point");
  return {
    title: view.drop_eliminates ? "Drop, and go out of the game?" : "Drop this hand?",
    body: view.drop_eliminates
      ? el("strong", {}, `A drop costs ${points}. ${outAt(view)}`)
      : `You sit out the rest of this deal, for ${points}.`,
    choices: [["Drop", "danger"]],
  };
}

function splitting({ players, split_shares: shares }) {
  const sharing = players.filter(({ seat }) => shares[seat] > 0);
  const items = sharing.map((player) => el("li", {}, nameOf(player), `: ${count(shares[player.seat], "share")}`));
  return {
    title: "Offer to split the pot?",
    body: [
      el("p", {}, "If everyone offers before the next deal is scored, the game ends and the pot is shared like this."),
      el("ul", { class: "reasons" }, items),
      el("p", {}, "You cannot take the offer back."),
    ],
    choices: [["Offer a split", "primary"]],
    stillApplies: (view) => view.legal_moves.includes("offer_split") && String(view.split_shares) === String(shares),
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

// What becomes of a press that asks for a move. The last press counts: it cancels any that is still waiting.

import { Problem } from "../common/api.js";
import { cardsInWords } from "../common/cards.js";
import { $, show } from "../common/dom.js";
import { clearNotice, notify, reporting } from "../common/notice.js";
import { forget, recall, remember } from "./memory.js";
import { ask } from "./question.js";

const REFUSALS = {
  not_your_turn: "It is not your turn.",
  game_paused: "The game is paused.",
  game_over: "The game is over.",
};

/** The point in the game that a press was meant for. */
const momentOf = ({ round, turn, status, paused }) =>
  JSON.stringify([round?.number, turn?.number, turn?.phase, status, paused]);

export class Presses {
  #game;
  #waiting = null;
  #choices = null;

  constructor(game) {
    this.#game = game;
  }

  get #memoryName() {
    const { id, you } = this.#game.view;
    return `unsent:${id}:${you}`;
  }

  /** Tells the player of a move that was still waiting when the page was last closed or reloaded. */
  reportUnsent() {
    const unsent = recall(this.#memoryName);
    forget(this.#memoryName);
    if (unsent?.moment !== momentOf(this.#game.view)) return;
    notify(`Your move (${unsent.what}) was not sent before the page was reloaded. Make it again.`);
  }

  /** Clears the notice when the player's choices change, since it spoke of the old ones. */
  follow({ legal_moves: moves, paused }) {
    const choices = JSON.stringify([moves, paused]);
    if (choices !== this.#choices) clearNotice();
    this.#choices = choices;
  }

  /** Runs `action`, which may ask a question and send a move. `what` names the move, as in "draw from the stock". */
  run = reporting(async (what, action) => {
    const { view } = this.#game;
    const press = { what, moment: momentOf(view), cancel: new AbortController() };
    // A double click is one move.
    if (this.#waiting?.what === what && this.#waiting.moment === press.moment) return;
    this.#waiting?.cancel.abort();
    this.#setWaiting(press);
    clearNotice();
    const { signal } = press.cancel;
    const isSameMoment = (now) => momentOf(now) === press.moment;
    const send = (move) => this.#game.move(move, signal);
    try {
      await action({
        view,
        signal,
        send,
        // The turn is noted now, so that a move that has waited cannot land on a later one.
        play: (move) => send({ ...move, expected_turn: view.turn?.number }),
        confirm: async (question) => {
          signal.throwIfAborted();
          const stillApplies = question.stillApplies ?? isSameMoment;
          if (!stillApplies(this.#game.view)) throw new Problem(409, "The game has moved on.", "stale_turn");
          return ask({ ...question, stillApplies });
        },
      });
    } catch (problem) {
      if (signal.aborted) return;
      if (!(problem instanceof Problem)) throw problem;
      await this.#game.catchUp();
      if (!signal.aborted && !this.#game.isLost) notify(this.#whyRefused(press, problem));
    } finally {
      if (this.#waiting === press) this.#setWaiting(null);
    }
  });

  #setWaiting(press) {
    this.#waiting = press;
    show($("unsent"), press && `Your move is waiting: ${press.what}.`);
    if (press) remember(this.#memoryName, { what: press.what, moment: press.moment });
    else forget(this.#memoryName);
  }

  #whyRefused({ what, moment }, { code, message }) {
    const { view } = this.#game;
    if (moment !== momentOf(view)) return `Your move (${what}) did not go through, because the game had moved on.`;
    if (code === "wrong_phase" && view.round && !view.turn) return "Wait for the next deal.";
    return REFUSALS[code] ?? cardsInWords(message);
  }
}

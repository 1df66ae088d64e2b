// Asks the service what a hand is worth. The page itself knows no rule about melds.

import { patiently } from "./patience.js";

export class Judge {
  /** Evaluations of the hand as it lies and at its best. Each is null until it has come. */
  grouped = null;
  best = null;
  #api;
  #changed;
  #asked = {};

  constructor(api, changed) {
    this.#api = api;
    this.#changed = changed;
  }

  evaluate({ variant, options, round }, hand) {
    return patiently(() => this.#api.post("hands/evaluate", { variant, options, wild_rank: round.wild_rank, ...hand }));
  }

  /** The turn says whether a card is still to be thrown. `legal_moves` does not, while the game is paused. */
  bestOf(view, cards) {
    return this.evaluate(view, { cards, discard: view.turn?.seat === view.you && view.turn.phase === "discard" });
  }

  follow(view, hand) {
    const cards = hand.cards.sort();
    if (!cards.length || view.result) return;
    const melds = hand.layout.filter((group) => group.length);
    this.#keep("grouped", [view.round.number, melds], () => this.evaluate(view, { melds }));
    this.#keep("best", [view.round.number, cards], () => this.bestOf(view, cards));
  }

  async #keep(name, subject, ask) {
    const question = JSON.stringify(subject);
    if (this.#asked[name] === question) return;
    this.#asked[name] = question;
    this[name] = null;
    // A failure that will not pass ends the following too, which reports it.
    const answer = await ask().catch(() => null);
    if (this.#asked[name] !== question) return;
    this[name] = answer;
    this.#changed();
  }
}

// Asks the service what a hand is worth. The page itself knows no rule about melds.

import { cardName } from "../common/cards.js";
import { patiently } from "./patience.js";

/** The move that ends a round. It is needed out of turn too, when `legal_moves` does not have it. */
export const wayOutOf = ({ round }) => (Number.isInteger(round?.knock_limit) ? "knock" : "declare");

export const goingOut = (type, card) =>
  card ? `${type}, throwing the ${cardName(card)}` : `${type}, keeping every card`;

export class Judge {
  /** Evaluations of the hand as it lies and at its best. Each is null until it has come. */
  grouped = null;
  best = null;
  #api;
  #changed;
  /** What each of the two was last asked about. A reply about anything else is stale. */
  #subjects = {};

  constructor(api, changed) {
    this.#api = api;
    this.#changed = changed;
  }

  evaluate({ variant, rules, options, round }, hand, signal = null) {
    // The limit for a knock may differ from round to round.
    const thisRound = { ...options, knock_limit: round.knock_limit ?? undefined };
    const request = { variant, rules, options: thisRound, wild_rank: round.wild_rank, ...hand };
    return patiently(() => this.#api.post("hands/evaluate", request), { signal });
  }

  /** Gives the best arrangement of the cards, after the best discard if one is still to be thrown. */
  async bestOf(view, cards, signal = null) {
    if (this.best && this.#subjects.best === subjectOf(view, cards.toSorted())) return this.best;
    // The turn says whether a card is still to be thrown. `legal_moves` does not, while the game is paused.
    const discard = view.turn?.seat === view.you && view.turn.phase === "discard";
    return this.evaluate(
      view,
      { cards: cards.toSorted(), discard, just_taken: discard ? view.round.just_taken : null },
      signal,
    );
  }

  follow(view, { cards, layout }) {
    if (!cards.length || view.result) return;
    const melds = layout.filter((group) => group.length);
    this.#refresh("grouped", subjectOf(view, melds), () => this.evaluate(view, { melds }));
    this.#refresh("best", subjectOf(view, cards.toSorted()), () => this.bestOf(view, cards));
  }

  async #refresh(name, subject, ask) {
    if (this.#subjects[name] === subject) return;
    this.#subjects[name] = subject;
    this[name] = null;
    // A lasting failure, such as an ended link, also stops `Game.follow`, which reports it.
    const answer = await ask().catch(() => null);
    if (this.#subjects[name] !== subject) return;
    this[name] = answer;
    this.#changed();
  }
}

const subjectOf = (view, cards) => JSON.stringify([view.round.number, cards]);

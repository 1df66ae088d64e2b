// How the player has laid out and selected their cards. Copies of a card are alike, so each is held in its own object.

import { byRank, bySuit } from "../common/cards.js";
import { forget, recall, remember } from "./memory.js";

let lastId = 0;
const hold = (card) => ({ card, id: ++lastId });

export class Hand {
  /** The groups that the player made, then the ungrouped cards. */
  groups = [[]];
  selected = new Set();
  drawn = null;
  /** Whether Arrange, and not the player, made the selection. */
  #isSuggested = false;
  #round = null;
  #memoryName = null;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  get held() {
    return this.groups.flat();
  }

  get cards() {
    return this.held.map(({ card }) => card);
  }

  get layout() {
    return this.groups.map((group) => group.map(({ card }) => card));
  }

  /** The selected card, if there is just one. */
  get chosen() {
    return this.selected.size === 1 ? [...this.selected][0] : null;
  }

  /** By suit, unless the cards lie so already. */
  get nextOrder() {
    const isBySuit = (cards) => cards.every((card, index) => !index || bySuit(cards[index - 1], card) <= 0);
    return this.layout.every(isBySuit) ? byRank : bySuit;
  }

  /** Takes in new cards and lets go of old ones, and leaves the rest where they lie. */
  follow(view) {
    if (view.you === null || !view.round) return;
    this.#memoryName = `hand:${view.id}:${view.you}`;
    if (this.#round !== view.round.number) {
      this.#round = view.round.number;
      const kept = recall(this.#memoryName);
      this.groups = kept?.round === this.#round ? kept.layout.map((cards) => cards.map(hold)) : [[]];
    }
    const unplaced = [...(view.players[view.you].hand ?? [])];
    // Of two copies, the selected one is the one that was thrown.
    const gone = this.held
      .sort((one, other) => this.selected.has(one) - this.selected.has(other))
      .filter(({ card }) => !takeFrom(unplaced, (each) => each === card));
    const fresh = unplaced.sort(bySuit).map(hold);
    this.groups.at(-1).push(...fresh);
    this.#remove(gone);
    if (fresh.length === 1) [this.drawn] = fresh;
    if (view.turn?.seat !== view.you) this.drawn = null;
    // A draw clears the selection, or a second tap on the discards would throw the selected card.
    this.selected = new Set(fresh.length ? [] : this.held.filter((each) => this.selected.has(each)));
    if (view.result) forget(this.#memoryName);
  }

  toggle(held) {
    const others = this.#isSuggested ? [] : [...this.selected].filter((each) => each !== held);
    this.select(...others, ...(this.selected.has(held) ? [] : [held]));
  }

  select(...held) {
    this.selected = new Set(held);
    this.#isSuggested = false;
    this.#changed();
  }

  sort() {
    const order = this.nextOrder;
    for (const group of this.groups) group.sort((one, other) => order(one.card, other.card));
    this.#save();
    this.#changed();
  }

  /** Moves the selected cards to a group, before a card or at its end. With no group, they make a new one. */
  moveSelected(group = null, before = null) {
    if (!this.selected.size) return;
    const moved = this.held.filter((each) => this.selected.has(each));
    const target = group ?? [];
    const next = before && target.slice(target.indexOf(before)).find((each) => !this.selected.has(each));
    if (!group) this.groups.splice(-1, 0, target);
    for (const each of this.groups) for (const held of moved) takeFrom(each, (other) => other === held);
    target.splice(next ? target.indexOf(next) : target.length, 0, ...moved);
    this.#remove([]);
    this.#save();
    this.select();
  }

  /** Lays the cards out as an evaluation has them. Its discard comes last, and is selected until another is picked. */
  arrange({ melds, loose, discard }) {
    const rest = this.held;
    const pick = (cards) => cards.flatMap((card) => takeFrom(rest, (each) => each.card === card) ?? []);
    this.groups = [...melds.map((meld) => pick(meld.cards)), [...pick(loose), ...rest]];
    this.#remove([]);
    this.#save();
    this.select(...rest.filter(({ card }) => card === discard));
    this.#isSuggested = true;
  }

  /** Only the player's own changes are saved, so another tab on the same seat cannot undo them. */
  #save() {
    remember(this.#memoryName, { round: this.#round, layout: this.layout });
  }

  #remove(gone) {
    const groups = this.groups.map((group) => group.filter((each) => !gone.includes(each)));
    this.groups = groups.filter((group, index) => group.length || index === groups.length - 1);
  }
}

function takeFrom(list, matches) {
  const index = list.findIndex(matches);
  return index < 0 ? null : list.splice(index, 1)[0];
}

// How the player has laid out and selected their cards. Copies of a card are alike, so each is held in its own object.

export class Hand {
  /** The groups that the player made, then the ungrouped cards. */
  groups = [[]];
  selected = new Set();
  drawn = null;
  #round = null;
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

  /** The selected card, if there is just one. */
  get chosen() {
    return this.selected.size === 1 ? [...this.selected][0] : null;
  }

  /** Takes in new cards and lets go of old ones, and leaves the rest where they lie. */
  follow(view) {
    if (this.#round !== view.round?.number) this.groups = [[]];
    this.#round = view.round?.number;
    const unplaced = [...(view.players[view.you]?.hand ?? [])];
    // Of two copies, the selected one is the one that was thrown.
    const gone = this.held
      .sort((one, other) => this.selected.has(one) - this.selected.has(other))
      .filter(({ card }) => !takeFrom(unplaced, (each) => each === card));
    const fresh = unplaced.map((card) => ({ card }));
    this.groups.at(-1).push(...fresh);
    this.#remove(gone);
    if (fresh.length === 1) [this.drawn] = fresh;
    if (view.turn?.seat !== view.you) this.drawn = null;
    this.selected = new Set(this.held.filter((each) => this.selected.has(each)));
  }

  toggle(held) {
    if (!this.selected.delete(held)) this.selected.add(held);
    this.#changed();
  }

  select(...held) {
    this.selected = new Set(held);
    this.#changed();
  }

  sort(order) {
    this.groups = [this.held.sort((one, other) => order(one.card, other.card))];
    this.#changed();
  }

  /** Moves the selected cards to a group, before a card or at its end. With no group, they make a new one. */
  moveSelected(group = null, before = null) {
    if (!this.selected.size || this.selected.has(before)) return;
    const moved = this.held.filter((each) => this.selected.has(each));
    const target = group ?? [];
    if (!group) this.groups.splice(-1, 0, target);
    for (const each of this.groups) for (const held of moved) takeFrom(each, (other) => other === held);
    target.splice(before ? target.indexOf(before) : target.length, 0, ...moved);
    this.#remove([]);
    this.select();
  }

  /** Lays the cards out as an evaluation has them, with its discard last. */
  arrange({ melds, loose, discard }) {
    const rest = this.held;
    const pick = (cards) => cards.flatMap((card) => takeFrom(rest, (each) => each.card === card) ?? []);
    this.groups = [...melds.map((meld) => pick(meld.cards)), [...pick(loose), ...rest]];
    this.#remove([]);
    this.select(...rest.filter(({ card }) => card === discard));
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

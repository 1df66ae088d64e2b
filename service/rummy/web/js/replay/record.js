// Everything that the service holds about one game, as far as the credential may see it.

import { gamePath } from "../common/api.js";

// After one of these, earlier events may show more cards, and the verdict on the log is worth asking for again.
const MILESTONES = ["round_scored", "ruling_made", "game_finished", "game_aborted"];

export class GameRecord {
  path;
  caller;
  title;
  view;
  events = [];
  verification;
  /** The move list, scores, declarations and refused moves. A part that cannot be had is undefined. */
  account;
  /** Whether the service answered when it was last asked for new events. */
  inContact = true;
  #api;
  #seatAccounts;
  #updating = Promise.resolve();
  #next = null;

  constructor(api, id, caller) {
    this.#api = api;
    this.path = gamePath(id);
    this.caller = caller;
  }

  get live() {
    return !this.view.result && !this.view.damage;
  }

  /** The event that finished the game, if any has. */
  get end() {
    return this.events.find(({ type }) => type === "game_finished");
  }

  /** The ids of everyone who has held the seat, earliest first. */
  idsAt(seat) {
    const holder = this.view.players[seat];
    return [...new Set([...holder.former, holder].map(({ id }) => id))];
  }

  get ids() {
    return this.view.players.flatMap(({ seat }) => this.idsAt(seat));
  }

  /** Names a seat's view, which is that of everyone who has held it. */
  holdersOf(seat) {
    return this.idsAt(seat).join(" and ");
  }

  /** Updates run in turn, so that an older answer never replaces a newer one. */
  update() {
    const load = () => {
      this.#next = null;
      return this.#load();
    };
    // Callers share an update that has yet to start.
    this.#next ??= this.#updating.then(load, load);
    this.#updating = this.#next;
    return this.#next;
  }

  /** The account as a seat saw it. If the service will not give that yet, it has only `withheld`. */
  async accountFor(seat) {
    if (seat === null) return this.account;
    const [accounts, attempts] = [this.#seatAccounts, this.account.attempts?.filter((each) => each.seat === seat)];
    try {
      accounts[seat] ??= { ...(await this.#accountOf(seat)), attempts };
    } catch (problem) {
      if (problem.status !== 403) throw problem;
      accounts[seat] = { seat, withheld: true };
    }
    return accounts[seat];
  }

  async #load() {
    const view = await this.#api.get(this.path);
    // A log gets shorter if the store has lost its latest writes.
    const kept = view.version < this.events.length ? [] : this.events;
    const added = await this.#eventsBetween(kept.length, view.version);
    const afresh = !kept.length || added.some(({ type }) => MILESTONES.includes(type));
    const [title, earlier, verification, account, refused] = await Promise.all([
      this.title ?? this.#titleOf(view.variant),
      afresh ? this.#eventsBetween(0, kept.length) : kept,
      afresh ? this.#part("/verification") : this.verification,
      this.#accountOf(null),
      this.caller.role === "spectator" ? null : this.#part("/attempts"),
    ]);
    Object.assign(this, { title, view, verification, events: [...earlier, ...added] });
    this.account = { ...account, attempts: refused?.attempts };
    this.#seatAccounts = {};
  }

  async #accountOf(seat) {
    const [transcript, scores, declared] = await Promise.all([
      this.#part("/transcript", { format: "json", seat }),
      this.#part("/scores", { seat }),
      this.#part("/declarations", { seat }),
    ]);
    return { seat, lines: transcript?.lines, scores, declarations: declared?.declarations };
  }

  /** Gives undefined for a route that a damaged log does not answer, so that the rest can still be shown. */
  #part(route, query) {
    return this.#api.get(this.path + route, query).catch((problem) => {
      if (problem.code !== "log_damaged") throw problem;
    });
  }

  async #titleOf(variant) {
    const { variants } = await this.#api.get("variants");
    return variants.find(({ name }) => name === variant).title;
  }

  async #eventsBetween(after, last) {
    const events = [];
    while (after + events.length < last) {
      const page = await this.#api.get(`${this.path}/events`, { after: after + events.length });
      if (!page.events.length) break;
      events.push(...page.events);
    }
    return events.filter(({ seq }) => seq <= last);
  }
}

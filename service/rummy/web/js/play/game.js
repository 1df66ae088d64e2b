// A game as this browser knows it. It is played over the socket, and over HTTP whenever that is not open.

import { gamePath, pause, randomHex } from "../common/api.js";
import { isOffline, patiently } from "./patience.js";
import { Socket } from "./socket.js";

const RECENT_EVENTS = 40;
const WAIT_SECONDS = 15;
const BACKGROUND_POLL_MS = 2000;
const CHECK_MS = 4000;
const ON_THE_SHEET = ["round_scored", "player_rejoined", "ruling_made", "game_finished", "game_aborted"];

export class Game {
  view = null;
  scores = null;
  /** Whether an event has changed the scores, and the new ones have yet to come. */
  awaitsScores = false;
  howToPlay = null;
  /** The whole of this round, and a few events from before it. */
  events = [];
  /** Whether the game can no longer be followed, as when its link has ended. */
  isLost = false;
  #api;
  #path;
  #changed;
  #socket = new Socket();
  /** The `seq` of the last event taken in. */
  #read = 0;
  #loadedAt = 0;
  #scoresAsked = 0;

  /** `changed` is called with the events that have just happened, if any. */
  constructor(api, id, changed) {
    this.#api = api;
    this.#path = gamePath(id);
    this.#changed = changed;
  }

  get roundEvents() {
    const dealt = this.events.findLastIndex(({ type }) => type === "round_dealt");
    return dealt < 0 ? [] : this.events.slice(dealt);
  }

  async load() {
    // The view comes first, so that the sheet holds at least what the view does.
    this.view = await this.#api.get(this.#path);
    [this.scores, this.howToPlay] = await Promise.all(
      ["scores", "how-to-play"].map((route) => this.#api.get(`${this.#path}/${route}`)),
    );
    const before = this.scores.rounds.findLast(({ number }) => number < this.view.round?.number);
    this.#loadedAt = this.view.version;
    this.#read = Math.max(0, Math.min(before?.seq ?? 0, this.view.version - RECENT_EVENTS));
  }

  /**
   * Follows the game over a socket, which a browser can open only with a token, and otherwise by long polls.
   * It ends only by throwing the refusal that stopped it.
   */
  async follow(token) {
    // A tab that was out of sight, or that Back has restored, may have missed anything.
    document.addEventListener("visibilitychange", () => document.hidden || this.catchUp());
    this.#checkWhileOnTheClock();
    if (token) {
      const address = () =>
        new URL(`v1/${this.#path}/socket?after=${this.#read}`, location.href).href.replace(/^http/, "ws");
      this.#socket.keepOpen(address, token, ({ view, events }) => this.#see(view, events));
      await this.#socket.closed;
    }
    try {
      for (;;) {
        // A browser has six connections to a host, so a tab that is out of sight must not hold one.
        if (document.hidden) await pause(BACKGROUND_POLL_MS);
        // After an outage the answer is wanted at once, to show that the service is back.
        await patiently(() => this.#poll(document.hidden || isOffline() ? 0 : WAIT_SECONDS), { isLongPoll: true });
        if (this.#socket.isOpen) await this.#socket.closed;
      }
    } finally {
      this.isLost = true;
      if (token) this.#socket.stop();
    }
  }

  /** Fetches whatever has happened since the last update. */
  async catchUp() {
    // A lasting failure also stops `follow`, which reports it.
    if (!this.isLost) await patiently(() => this.#poll(0)).catch(() => null);
  }

  /** Sends a move until it is answered, or `signal` aborts it. It has one idempotency key, so it counts once. */
  async move(move, signal = null) {
    const key = randomHex();
    const send = () =>
      this.#socket.isOpen
        ? this.#socket.move(move, key)
        : this.#api.post(`${this.#path}/moves`, move, { "Idempotency-Key": key });
    const reply = await patiently(send, { signal });
    this.#see(reply, reply.events);
  }

  /** A hung service keeps its socket open, so a player whose time is running learns of it only by asking. */
  async #checkWhileOnTheClock() {
    while (!this.isLost) {
      await pause(CHECK_MS);
      const { turn, you, paused } = this.view;
      if (turn?.deadline && turn.seat === you && !paused && !document.hidden) await this.catchUp();
    }
  }

  async #poll(wait) {
    const { events, version } = await this.#api.get(`${this.#path}/events`, { after: this.#read, wait });
    this.#see(version > this.view.version ? await this.#api.get(this.#path) : this.view, events);
  }

  /** Answers can overtake and repeat each other, so only a later view and the very next events are taken. */
  #see(view, events) {
    if (this.isLost) return;
    if (view.version > this.view.version) this.view = view;
    const next = events[0]?.seq <= this.#read + 1 ? events.filter(({ seq }) => seq > this.#read) : [];
    this.#read += next.length;
    this.events.push(...next);
    if (this.roundEvents.length) this.events = this.events.slice(-this.roundEvents.length - RECENT_EVENTS);
    const news = next.filter(({ seq }) => seq > this.#loadedAt);
    if (news.some(({ type }) => ON_THE_SHEET.includes(type))) this.#readScores();
    this.#changed(news);
  }

  async #readScores() {
    const asked = ++this.#scoresAsked;
    this.awaitsScores = true;
    // A lasting failure also stops `follow`, which reports it.
    const scores = await patiently(() => this.#api.get(`${this.#path}/scores`)).catch(() => null);
    if (asked !== this.#scoresAsked) return;
    this.scores = scores ?? this.scores;
    this.awaitsScores = false;
    this.#changed([]);
  }
}

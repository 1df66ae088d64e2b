// A live game as this browser knows it. It follows the log by long poll, which keeps the token out of every URL.

import { gamePath, pause } from "../common/api.js";
import { $ } from "../common/dom.js";

const RECENT_EVENTS = 40;
const WAIT_SECONDS = 15;
const BACKGROUND_POLL_MS = 2000;

export const hasEnded = (view) => view.status === "finished" || view.status === "aborted";

/** Repeats a read for as long as its failure may pass, and says so meanwhile. */
export async function patiently(read) {
  for (let tries = 1; ; tries++) {
    try {
      const answer = await read();
      $("offline").hidden = true;
      return answer;
    } catch (problem) {
      $("offline").hidden = !problem.mayPass;
      if (!problem.mayPass) throw problem;
      await pause(Math.min(400 * tries, 4000));
    }
  }
}

export class Game {
  view = null;
  scores = null;
  events = [];
  #api;
  #path;
  #changed;
  #read = 0;

  constructor(api, id, changed) {
    this.#api = api;
    this.#path = gamePath(id);
    this.#changed = changed;
  }

  async load() {
    this.view = await this.#api.get(this.#path);
    this.scores = await this.#api.get(`${this.#path}/scores`);
    this.#read = Math.max(0, this.view.version - RECENT_EVENTS);
  }

  async follow() {
    while (!hasEnded(this.view) || this.#read < this.view.version) await patiently(() => this.#catchUp());
  }

  async move(move) {
    this.#see(await this.#api.change(`${this.#path}/moves`, move));
  }

  async #catchUp() {
    // A browser has six connections to a host, so a tab that is out of sight must not hold one.
    if (document.hidden) await pause(BACKGROUND_POLL_MS);
    // After an outage the answer is wanted at once, to show that the service is back.
    const wait = document.hidden || !$("offline").hidden ? 0 : WAIT_SECONDS;
    const { events, version } = await this.#api.get(`${this.#path}/events`, { after: this.#read, wait });
    const view = version > this.view.version ? await this.#api.get(this.#path) : this.view;
    if (events.some(({ type }) => ["round_scored", "ruling_made", "game_finished"].includes(type))) {
      this.scores = await this.#api.get(`${this.#path}/scores`);
    }
    this.#read = events.at(-1)?.seq ?? this.#read;
    this.events = [...this.events, ...events].slice(-RECENT_EVENTS);
    this.#see(view);
  }

  #see(view) {
    // Answers can overtake each other.
    if (view.version >= this.view.version) this.view = view;
    this.#changed();
  }
}

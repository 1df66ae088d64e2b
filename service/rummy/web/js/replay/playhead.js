// The place in the game: which event is on the table, and through whose eyes.

import { $, el, show } from "../common/dom.js";
import { linkTo } from "../common/link.js";
import { notify, reporting } from "../common/notice.js";
import { pilesOf, seatOf } from "../common/table.js";
import { dateOf } from "../common/words.js";
import { markLine, showLines } from "./lines.js";

export class Playhead {
  at;
  seat;
  last;
  #api;
  #record;
  #link;
  #lines = new Map();
  #listed = null;
  #fetching = false;
  #settling = null;

  constructor(api, record, link) {
    this.#api = api;
    this.#record = record;
    this.#link = link;
    this.#lines.set(null, record.lines);
    this.last = record.view.version;
    this.at = this.#within(Number.parseInt(link.at, 10) || this.last);
    this.seat = record.view.players.find(({ seat }) => String(seat) === link.seat)?.seat ?? null;
  }

  get place() {
    return { at: this.at, seat: this.seat };
  }

  goTo(at) {
    this.at = this.#within(at);
    return this.refresh();
  }

  lookAs(seat) {
    this.seat = seat;
    return this.refresh();
  }

  /** One request at a time: a dragged slider skips the events that it has already passed. */
  refresh = reporting(async () => {
    $("slider").value = this.at;
    if (this.#fetching) return;
    this.#fetching = true;
    try {
      let shown;
      do {
        shown = this.place;
        await this.#show(shown).catch((problem) => this.#fallBack(problem, shown));
      } while (shown.at !== this.at || shown.seat !== this.seat);
    } finally {
      this.#fetching = false;
    }
    // Browsers limit how often the address may change, and a held arrow key would pass that.
    clearTimeout(this.#settling);
    const address = linkTo("replay", { ...this.#link, ...this.place });
    this.#settling = setTimeout(() => history.replaceState(null, "", address), 300);
  });

  #within(at) {
    return Math.min(Math.max(at, 1), this.last);
  }

  #fallBack(problem, { seat }) {
    if (problem.status !== 403 || seat === null) throw problem;
    notify(problem.message);
    this.seat = null;
  }

  async #linesFor(seat) {
    if (!this.#lines.has(seat)) {
      // While a game is live, a key may see a seat's scored rounds, but not that seat's whole transcript.
      const { lines } = await this.#api
        .get(`${this.#record.path}/transcript`, { format: "json", seat })
        .catch((problem) => {
          if (problem.status !== 403) throw problem;
          return this.#record;
        });
      this.#lines.set(seat, lines);
    }
    return this.#lines.get(seat);
  }

  async #show({ at, seat }) {
    const view = await this.#api.get(this.#record.path, { at, seat });
    const lines = await this.#linesFor(seat);
    if (lines !== this.#listed) showLines(lines, (seq) => this.goTo(seq));
    this.#listed = lines;
    markLine(at);

    const text = lines
      .filter(({ seq }) => seq === at)
      .map((line) => line.text)
      .join(" ");
    const where = [`Event ${at} of ${this.last} · `, view.round && `Round ${view.round.number} · `, dateOf(view.at)];
    show($("caption"), el("small", {}, where), el("span", {}, text));
    show($("piles"), pilesOf(view));
    const seats = view.players.map((player) => seatOf(view, player, { open: true }));
    show($("seats"), seats);
    $("eyes").value = seat ?? "";
    $("slider").setAttribute("aria-valuetext", `Event ${at} of ${this.last}`);
  }
}

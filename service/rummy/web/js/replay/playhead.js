// The place in the game: which event is on the table, and through whose eyes.

import { $, el, show } from "../common/dom.js";
import { replaceLink } from "../common/link.js";
import { clearNotice, notify, reporting } from "../common/notice.js";
import { pilesOf, seatOf } from "../common/table.js";
import { whenOf } from "../common/times.js";
import { showHeadline } from "./headline.js";
import { markLine } from "./lines.js";
import { sentenceOf } from "./sentences.js";

export class Playhead {
  at;
  seat;
  last;
  #api;
  #record;
  #link;
  #showAccount;
  #account = null;
  #fetching = false;
  #stale = false;
  #settling = null;

  /** `showAccount` is called whenever the record, or the seat that it is seen from, has changed. */
  constructor(api, record, link, showAccount) {
    this.#api = api;
    this.#record = record;
    this.#link = link;
    this.#showAccount = showAccount;
    this.last = record.view.version;
    this.at = this.#within(Number.parseInt(link.at, 10) || this.last);
    this.seat = record.view.players.find(({ seat }) => String(seat) === link.seat)?.seat ?? null;
  }

  get place() {
    return { at: this.at, seat: this.seat };
  }

  goTo(at) {
    clearNotice();
    this.at = this.#within(at);
    return this.refresh();
  }

  lookAs(seat) {
    clearNotice();
    this.seat = seat;
    return this.refresh();
  }

  /** Takes in the record's new events. A reader who has gone back to an earlier one stays there. */
  catchUp() {
    const wasAtEnd = this.at === this.last;
    this.last = this.#record.view.version;
    $("slider").max = this.last;
    this.at = this.#within(wasAtEnd ? this.last : this.at);
    return this.refresh();
  }

  /** One request at a time: a dragged slider skips the events that it has already passed. */
  refresh = reporting(async () => {
    $("slider").value = this.at;
    showHeadline(this.#record, this);
    this.#stale = true;
    if (this.#fetching) return;
    this.#fetching = true;
    try {
      while (this.#stale) {
        this.#stale = false;
        const place = this.place;
        await this.#show(place).catch((problem) => this.#fallBack(problem, place));
      }
    } finally {
      this.#fetching = false;
    }
    // Browsers limit how often the address may change, and a held arrow key would pass that.
    clearTimeout(this.#settling);
    // An address with no event opens at the latest, so a reload goes on following.
    const at = this.#record.live && this.at === this.last ? null : this.at;
    this.#settling = setTimeout(() => replaceLink({ ...this.#link, at, seat: this.seat }), 300);
  });

  #within(at) {
    return Math.min(Math.max(at, 1), this.last);
  }

  #fallBack(problem, { at, seat }) {
    if (at !== this.at || seat !== this.seat) return;
    if (problem.status !== 403 || seat === null) throw problem;
    notify(`What ${this.#record.holdersOf(seat)} saw at this event cannot be shown yet, so this is your own view.`);
    this.seat = null;
    this.#stale = true;
  }

  async #show({ at, seat }) {
    const view = await this.#api.get(this.#record.path, { at, seat });
    const account = await this.#record.accountFor(seat);
    if (seat !== this.seat) return;
    if (account !== this.#account) this.#showAccount(account);
    this.#account = account;
    markLine(at);

    const line = account.lines?.find(({ seq }) => seq === at);
    const where = [`Event ${at} of ${this.last} · `, view.round && `Round ${view.round.number} · `, whenOf(view.at)];
    const isVoid = this.#record.view.result?.status === "void";
    const state = (view.paused && " · Paused") || (isVoid && view.result && " · Void");
    show(
      $("caption"),
      el("small", {}, where, state && el("strong", {}, state)),
      el("span", {}, line && sentenceOf(line, this.#record).text),
    );
    show($("piles"), pilesOf(view));
    const seats = view.players.map((player) => seatOf(view, player, { open: true, void: isVoid }));
    show($("seats"), seats);
    $("moment").dataset.round = view.round?.number ?? "";
    $("eyes").value = seat ?? "";
    $("slider").setAttribute("aria-valuetext", `Event ${at} of ${this.last}`);
  }
}

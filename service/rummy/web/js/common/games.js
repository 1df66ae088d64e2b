// A list of the app's games, a page at a time.

import { latestOnly } from "./api.js";
import { $, el, show } from "./dom.js";
import { may } from "./key.js";
import { linkTo } from "./link.js";
import { reporting } from "./notice.js";
import { openSeatLinks } from "./seat-links.js";
import { whenOf } from "./times.js";
import { botOf, count, inWords, joined, nameOf } from "./words.js";

const PAGE = 15;
const INCIDENTS = {
  misses: "missed turn",
  wrong_declarations: "wrong declaration",
  rulings: "ruling",
  outages: "outage",
};

// Links between these pages hold no key: the page that they open finds the one in use.
export const playerLink = (player) => el("a", { href: linkTo("player", { id: player.id }) }, nameOf(player));

/** A player's name or link, marked if a bot holds the seat. */
export const withBot = (name, player) => [
  name,
  player.bot && [" ", el("small", { class: "bot" }, `(${botOf(player)})`)],
];

/** The page of games after `cursor`. The service's own pages may be empty and still not be the last. */
export async function pageOfGames(api, filters, cursor = null) {
  let page = { next_cursor: cursor };
  do page = await api.get("games", { ...filters, cursor: page.next_cursor, limit: PAGE });
  while (page.next_cursor && !page.games.length);
  return { games: page.games, more: page.next_cursor && (() => pageOfGames(api, filters, page.next_cursor)) };
}

export class GameList {
  #api;
  #titles;
  #mayManage;
  #search;
  #shown = [];

  constructor(api, caller, variants) {
    this.#api = api;
    this.#titles = new Map(variants.map(({ name, title }) => [name, title]));
    this.#mayManage = may(caller, "seats");
  }

  /**
   * Shows the page that `load` gives, in place of any that is shown or on its way. `about` is said after the count,
   * and `advice` if nothing is found.
   */
  find(load, words = {}) {
    this.#search = [load, words];
    return this.#load(load, words, [], 0);
  }

  /** Runs the latest search again. It gets as many games as are shown, which stay until then. */
  refresh() {
    return this.#load(...this.#search, [], this.#shown.length);
  }

  async #load(load, words, earlier, atLeast) {
    if (!earlier.length && !atLeast) this.#showRows([]);
    show($("found"), "Searching…");
    $("more").disabled = true;
    try {
      await this.#latest(load, words, earlier, atLeast);
    } catch (problem) {
      show($("found"), this.#shown.length > 0 && "This list may be out of date.");
      $("more").disabled = false;
      throw problem;
    }
  }

  #latest = latestOnly(
    async (load, words, earlier, atLeast) => {
      const games = [...earlier];
      let page = { more: load };
      do {
        page = await page.more();
        games.push(...page.games);
      } while (page.more && games.length < atLeast);
      return { games, more: page.more, words };
    },
    ({ games, more, words }) => {
      const { about = "", advice = "" } = words;
      this.#showRows(games, more && reporting(() => this.#load(more, words, games, 0)));
      const found = games.length ? `Showing ${count(games.length, "game")}` : "No games found";
      show($("found"), `${found}${about}. `, !games.length && advice);
    },
  );

  #showRows(games, showMore = null) {
    this.#shown = games;
    const rows = games.map((game) => this.#rowOf(game));
    show($("games"), rows);
    Object.assign($("more"), { hidden: !showMore, disabled: false, onclick: showMore });
  }

  #rowOf(game) {
    const names = game.players.map((player) => [
      game.winners.includes(player.seat) && "★ ",
      withBot(playerLink(player), player),
    ]);
    const former = game.former_players.map((id) => playerLink({ id }));
    const facts = [
      this.#titles.get(game.variant),
      whenOf(game.created_at),
      game.reference && el("bdi", {}, game.reference),
      former.length > 0 && ["earlier ", joined(former, ", ")],
    ];
    const open = (page, text) => el("a", { class: "button", href: linkTo(page, { game: game.id }) }, text);
    const links = el(
      "button",
      { type: "button", onclick: () => openSeatLinks(this.#api, game, {}, () => this.refresh()) },
      "Manage",
    );
    return el(
      "li",
      {},
      el(
        "div",
        {},
        el("strong", {}, joined(names, ", ")),
        el("p", { class: "hint" }, joined(facts.filter(Boolean), " · ")),
        el("p", { class: "marks" }, marksOf(game)),
      ),
      el(
        "span",
        { class: "opens" },
        !game.ended_at && [this.#mayManage && links, open("play", "Watch")],
        open("replay", "Replay"),
      ),
    );
  }
}

function marksOf({ status, paused, result, incidents }) {
  const state = paused ? "paused" : (result?.status ?? status);
  const marks = Object.entries(INCIDENTS).map(
    ([name, noun]) => incidents[name] > 0 && el("span", { class: "badge incident" }, count(incidents[name], noun)),
  );
  return [el("span", { class: `badge ${state}` }, inWords(state)), marks];
}

// A list of the app's games, a page at a time.

import { $, el, show } from "./dom.js";
import { linkTo } from "./link.js";
import { oneAtATime } from "./notice.js";
import { openSeatLinks } from "./seat-links.js";
import { whenOf } from "./times.js";
import { count, inWords, joined, nameOf } from "./words.js";

const PAGE = 15;
const INCIDENTS = {
  misses: "missed turn",
  wrong_declarations: "wrong declaration",
  rulings: "ruling",
  outages: "outage",
};

// Links between these pages hold no key: the page that they open finds the one in use.
export const playerLink = (player) => el("a", { href: linkTo("player", { id: player.id }) }, nameOf(player));

export class GameList {
  #api;
  #titles;
  #mayReissue;

  constructor(api, caller, variants) {
    this.#api = api;
    this.#titles = new Map(variants.map(({ name, title }) => [name, title]));
    this.#mayReissue = caller.role === "operator";
  }

  /** `about` is said after the count. */
  async find(filters, about = "", earlier = [], from = null) {
    const games = [...earlier];
    let cursor = from;
    // A page may be short, or empty, and still not be the last.
    do {
      const page = await this.#api.get("games", { ...filters, cursor, limit: PAGE });
      games.push(...page.games);
      cursor = page.next_cursor;
    } while (cursor && games.length === earlier.length);
    this.show(games, about, cursor && (() => this.find(filters, about, games, cursor)));
  }

  show(games, about = "", showMore = null) {
    const rows = games.map((game) => this.#rowOf(game));
    show($("games"), rows);
    show($("found"), games.length ? `Showing ${count(games.length, "game")}${about}.` : `No games found${about}.`);
    $("more").hidden = !showMore;
    $("more").onclick = showMore && oneAtATime(showMore);
  }

  #rowOf(game) {
    const names = game.players.map((player) => [game.winners.includes(player.seat) && "★ ", playerLink(player)]);
    const former = game.former_players.map((id) => playerLink({ id }));
    const facts = [
      this.#titles.get(game.variant),
      whenOf(game.created_at),
      game.reference && el("bdi", {}, game.reference),
      former.length > 0 && ["earlier ", joined(former, ", ")],
    ];
    const open = (page, text) => el("a", { class: "button", href: linkTo(page, { game: game.id }) }, text);
    const links = el("button", { type: "button", onclick: () => openSeatLinks(this.#api, game) }, "Links");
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
        !game.ended_at && [this.#mayReissue && links, open("play", "Watch")],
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

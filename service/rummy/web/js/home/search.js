// Finding the app's games.

import { $, el, show } from "../common/dom.js";
import { linkTo } from "../common/link.js";
import { oneAtATime, onSubmit } from "../common/notice.js";
import { count, dateOf, inWords, joined, nameOf } from "../common/words.js";

const PAGE = 15;

/** Returns a function that runs the current search again. */
export function offerSearch(api, variants) {
  const titles = new Map(variants.map(({ name, title }) => [name, title]));
  let filters = {};

  async function load(earlier = [], from = null) {
    const games = [...earlier];
    let cursor = from;
    // A page may be short, or empty, and still not be the last.
    do {
      const page = await api.get("games", { ...filters, cursor, limit: PAGE });
      games.push(...page.games);
      cursor = page.next_cursor;
    } while (cursor && games.length === earlier.length);
    const rows = games.map((game) => rowFor(game, titles.get(game.variant)));
    show($("games"), rows);
    show($("found"), games.length ? `Showing ${count(games.length, "game")}, newest first.` : "No games found.");
    $("more").hidden = !cursor;
    $("more").onclick = oneAtATime(() => load(games, cursor));
  }

  onSubmit($("search"), (fields) => {
    filters = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value.trim()]));
    return load();
  });
  return () => load();
}

function rowFor(game, title) {
  const names = game.players.map((player) => [game.winners.includes(player.seat) && "★ ", nameOf(player)]);
  const facts = [title, dateOf(game.created_at), game.reference && el("bdi", {}, game.reference)].filter(Boolean);
  // These links hold no key: the page that they open uses the one kept for this tab.
  const open = (page, text) => el("a", { class: "button", href: linkTo(page, { game: game.id }) }, text);
  return el(
    "li",
    {},
    el("div", {}, el("strong", {}, joined(names, ", ")), el("p", { class: "hint" }, joined(facts, " · "))),
    el("span", { class: `badge ${game.status}` }, inWords(game.status)),
    el("span", { class: "opens" }, !game.ended_at && open("play", "Watch"), open("replay", "Replay")),
  );
}

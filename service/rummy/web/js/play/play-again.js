// Another game with the same players and options, where this tab holds a key that can start one.

import { Api } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { keptKey } from "../common/key.js";
import { copyLink, linkTo } from "../common/link.js";
import { oneAtATime, reporting } from "../common/notice.js";
import { nameOf } from "../common/words.js";

export async function offerPlayAgain(game) {
  if (!keptKey()) return;
  const api = new Api(keptKey());
  // The table needs no key, so one that has ended is no cause for a notice.
  const credential = await api.get("credential").catch(() => null);
  $("again").hidden = !credential?.allow.includes("create");
  $("again").onclick = oneAtATime(async () => {
    const { variant, options, players, you } = game.view;
    const entrants = players.map(({ id, bot, stand_in: isStandIn }) => ({ id, bot: isStandIn ? null : bot }));
    const next = await api.change("games", { variant, options, players: entrants });
    const linkFor = (seat) => linkTo("play", { game: next.id, token: next.tokens.seats[seat] });
    const others = next.players.filter(({ seat, bot }) => !bot && seat !== you);
    if (!others.length) return location.assign(linkFor(you));
    const rows = others.map((player) => {
      const copy = reporting((event) => copyLink(linkFor(player.seat), event.target));
      return el("li", {}, nameOf(player), el("button", { type: "button", onclick: copy }, "Copy link"));
    });
    show($("rematch-links"), rows);
    $("rematch-open").href = linkFor(you);
    $("rematch").showModal();
    // A second press shows the same links, and starts no third game.
    $("again").onclick = () => $("rematch").showModal();
  });
}

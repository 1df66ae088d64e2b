// Another game with the same players and options, where this tab holds a key that can start one.

import { Api } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { keptKey, may } from "../common/key.js";
import { copyLink, linkTo } from "../common/link.js";
import { oneAtATime, reporting } from "../common/notice.js";
import { nameOf } from "../common/words.js";

export async function offerPlayAgain(game) {
  if (!keptKey()) return;
  // The table needs no key, so one that has ended is no cause for a notice.
  const credential = await new Api(keptKey()).get("credential").catch(() => null);
  // The key is fetched for each use and never held here, so signing out in any tab ends the offer.
  const offer = () => {
    $("again").hidden = !keptKey() || !credential || !may(credential, "create");
  };
  for (const change of ["storage", "pageshow"]) addEventListener(change, offer);
  offer();
  $("again").onclick = oneAtATime(async () => {
    const { variant, options, players, you } = game.view;
    const entrants = players.map(({ id, bot, stand_in: isStandIn }) => ({ id, bot: isStandIn ? null : bot }));
    const next = await new Api(keptKey()).change("games", { variant, options, players: entrants });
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

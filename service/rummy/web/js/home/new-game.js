// The form for a new game, and the links to its seats.

import { $, el, show } from "../common/dom.js";
import { copyLink, linkTo } from "../common/link.js";
import { onSubmit, reporting } from "../common/notice.js";
import { nameOf } from "../common/words.js";
import { readOptions, showOptions } from "./options.js";
import { readPlayers, showPlayers } from "./players.js";
import { BOT_DELAY_MS } from "./quick-game.js";

export function offerNewGame(api, variants, afterwards) {
  const choices = variants.map(({ name, title }) => el("option", { value: name }, title));
  show($("variant"), choices);
  const fit = () => {
    const variant = variants[$("variant").selectedIndex];
    showPlayers(variant, readPlayers());
    showOptions(variant.options, { bot_delay_ms: BOT_DELAY_MS });
  };
  $("variant").onchange = fit;
  fit();

  // A browser cannot point at a bad value inside a closed <details>.
  $("options").addEventListener("invalid", () => $("options").parentElement.setAttribute("open", ""), true);
  onSubmit($("new-game"), async () => {
    const game = await api.change("games", {
      variant: $("variant").value,
      players: readPlayers(),
      options: readOptions(),
      reference: $("reference").value.trim() || null,
    });
    showLinks(game);
    await afterwards();
  });
}

function showLinks({ id, players, tokens }) {
  const row = (who, label, token) => {
    const href = linkTo("play", { game: id, token });
    const copy = reporting((event) => copyLink(href, event.target));
    return el(
      "li",
      {},
      el("strong", {}, who),
      el("a", { href, target: "_blank", class: "button", "aria-label": `Open the table as ${label}` }, "Open"),
      el("button", { type: "button", "aria-label": `Copy the link for ${label}`, onclick: copy }, "Copy link"),
    );
  };
  const seats = players.filter(({ bot }) => !bot).map((each) => row(nameOf(each), each.id, tokens.seats[each.seat]));
  show(
    $("links"),
    el("h3", {}, "The table is ready"),
    el("p", { class: "hint" }, "Send each player their own link now. Whoever holds it can see and play that hand."),
    el("ul", {}, seats, row("Spectators", "a spectator", tokens.spectator)),
  );
  $("links").hidden = false;
  $("links").focus();
}

// The form for a new game, and the links to its seats.

import { RequestKeys } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { onFormSubmit } from "../common/forms.js";
import { holdersOf, linkRow } from "../common/seat-links.js";
import { readOptions, showOptions } from "./options.js";
import { readPlayers, showPlayers } from "./players.js";
import { BOT_DELAY_MS } from "./quick-game.js";

export function offerNewGame(api, variants, afterwards) {
  const choices = variants.map(({ name, title }) => el("option", { value: name }, title));
  show($("variant"), choices);
  // Only what the user changed is carried to another variant, since each has its own defaults.
  const chosen = { bot_delay_ms: BOT_DELAY_MS };
  $("options").onchange = ({ target }) => Object.assign(chosen, readOptions([target]));
  const fit = () => {
    const variant = variants[$("variant").selectedIndex];
    showPlayers(variant, readPlayers());
    showOptions(variant.options, chosen);
  };
  $("variant").onchange = fit;
  fit();

  const keys = new RequestKeys();
  const startAgain = () => {
    keys.renew();
    $("links").hidden = true;
    $("variant").focus();
  };
  // A browser cannot point at a bad value inside a closed <details>.
  $("options").addEventListener("invalid", () => $("options").parentElement.setAttribute("open", ""), true);
  onFormSubmit($("new-game"), async ({ variant, reference }) => {
    const body = { variant, players: readPlayers(), options: readOptions(), reference: reference || null };
    showLinks(await api.change("games", body, keys.keyFor(body)), startAgain);
    await afterwards();
  });
}

function showLinks({ id, players, tokens }, startAgain) {
  const rows = holdersOf(players).map((each) => linkRow(id, each, tokens.seats[each.seat] ?? tokens.spectator));
  show(
    $("links"),
    el("h3", {}, "The table is ready"),
    el("p", { class: "hint" }, "Send each player their own link. Whoever holds it can see and play that hand."),
    el("ul", {}, rows),
    el("button", { type: "button", class: "link", onclick: startAgain }, "Set up another table"),
  );
  $("links").hidden = false;
  $("links").focus();
}

// The form for a new game, and the host's controls for it.

import { RequestKeys } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { onFormSubmit } from "../common/forms.js";
import { hostControls } from "../common/seat-links.js";
import { readField, readOptions, showOptions } from "./options.js";
import { readPlayers, showPlayers } from "./players.js";
import { BOT_DELAY_MS } from "./quick-game.js";

export function offerNewGame(api, variants, afterwards) {
  const choices = variants.map(({ name, title }) => el("option", { value: name }, title));
  show($("variant"), choices);
  // Only what the user changed is carried to another variant, since each has its own defaults.
  const chosen = { "options.bot_delay_ms": BOT_DELAY_MS };
  $("options").onchange = ({ target }) => Object.assign(chosen, { [target.name]: readField(target) });
  const fit = () => {
    const variant = variants[$("variant").selectedIndex];
    showPlayers(variant, readPlayers(), (players) => showOptions(variant.options, chosen, players));
  };
  $("variant").onchange = fit;
  fit();

  const keys = new RequestKeys();
  const startAgain = () => {
    keys.renew();
    $("links").hidden = true;
    show($("links"));
    $("variant").focus();
  };
  // A browser cannot point at a bad value inside a closed <details>.
  $("options").addEventListener("invalid", () => $("options").parentElement.setAttribute("open", ""), true);
  onFormSubmit($("new-game"), async ({ variant, reference }) => {
    const body = { variant, players: readPlayers(), options: readOptions(), reference: reference || null };
    showNewGame(api, await api.change("games", body, keys.keyFor(body)), startAgain, afterwards);
    await afterwards();
  });
}

function showNewGame(api, game, startAgain, changed) {
  $("links").replaceChildren(
    el("h2", {}, "The table is ready"),
    hostControls(api, game, { ...game.tokens.seats, spectator: game.tokens.spectator }, changed),
    el("p", {}, el("button", { type: "button", class: "link", onclick: startAgain }, "Set up another table")),
  );
  $("links").hidden = false;
  $("links").focus();
}

// The home page: what it offers depends on the key's role.

import { cardFace } from "../common/cards.js";
import { $, show } from "../common/dom.js";
import { GameList } from "../common/games.js";
import { readLink, signOut } from "../common/link.js";
import { signIn } from "../common/sign-in.js";
import { offerNewGame } from "./new-game.js";
import { offerQuickGames } from "./quick-game.js";
import { offerSearch } from "./search.js";

async function open(api, caller) {
  const { variants } = await api.get("variants");
  const search = offerSearch(api, variants, new GameList(api, caller, variants));
  await search();
  const mayCreate = caller.allow.includes("create");
  if (mayCreate) {
    offerQuickGames(api, variants);
    offerNewGame(api, variants, search);
  }
  $("quick-games").hidden = $("new-game").hidden = !mayCreate;
  $("desk").hidden = $("sign-out").hidden = false;
}

const fan = ["TH", "JH", "QH", "JK", "AS"].map((card) => cardFace(card, ["joker"]));
show($("fan"), fan);
$("sign-out").onclick = signOut;

const { key } = readLink();
history.replaceState(null, "", location.pathname);
signIn(open, { given: key });

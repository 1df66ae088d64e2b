// The home page: what it offers depends on the key's permissions.

import { cardFace } from "../common/cards.js";
import { $, show } from "../common/dom.js";
import { may } from "../common/key.js";
import { dropFromLink, readLink } from "../common/link.js";
import { signIn } from "../common/sign-in.js";
import { offerNewGame } from "./new-game.js";
import { offerQuickGames } from "./quick-game.js";
import { offerSearch } from "./search.js";

async function open(api, caller) {
  const { variants } = await api.get("variants");
  const search = offerSearch(api, caller, variants);
  const mayCreate = may(caller, "create");
  if (mayCreate) {
    offerQuickGames(api, variants);
    offerNewGame(api, variants, search);
  }
  $("quick-games").hidden = $("new-game").hidden = !mayCreate;
  $("desk").hidden = false;
}

const fan = ["TH", "JH", "QH", "JK", "AS"].map((card) => cardFace(card, ["joker"]));
show($("fan"), fan);

const { key } = readLink();
dropFromLink("key");
signIn(open, { given: key });

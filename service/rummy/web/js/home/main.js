// The home page: signing in with a key.

import { Api } from "../common/api.js";
import { cardFace } from "../common/cards.js";
import { $, show } from "../common/dom.js";
import { cleanCredential, forgetKey, keepKey, keptKey, readLink, reloadOnNewLink } from "../common/link.js";
import { onSubmit, reporting } from "../common/notice.js";
import { offerNewGame } from "./new-game.js";
import { offerQuickGames } from "./quick-game.js";
import { offerSearch } from "./search.js";

async function signIn(key) {
  const api = new Api(key);
  try {
    const { variants } = await api.get("variants");
    const search = offerSearch(api, variants);
    await search();
    offerQuickGames(api, variants);
    offerNewGame(api, variants, search);
    keepKey(key);
    $("desk").hidden = $("sign-out").hidden = false;
  } finally {
    $("sign-in").hidden = !$("desk").hidden;
  }
}

const fan = ["TH", "JH", "QH", "JK", "AS"].map((card) => cardFace(card, null));
show($("fan"), fan);
onSubmit($("sign-in"), ({ key }) => signIn(cleanCredential(key)));
$("sign-out").onclick = () => {
  forgetKey();
  location.reload();
};
reloadOnNewLink();

const key = readLink().key || keptKey();
history.replaceState(null, "", location.pathname);
if (key) reporting(signIn)(key);
else $("sign-in").hidden = false;

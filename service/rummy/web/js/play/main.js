// The table: joins a game, and keeps the page in step with it.

import { Api, variantTitle } from "../common/api.js";
import { $ } from "../common/dom.js";
import { keptKey, linkTo, readLink, reloadOnNewLink } from "../common/link.js";
import { notify, reporting } from "../common/notice.js";
import { showActivity } from "./activity.js";
import { setClock } from "./clock.js";
import { wireControls } from "./controls.js";
import { showFelt } from "./felt.js";
import { Game, patiently } from "./game.js";
import { Hand } from "./hand.js";
import { showHand } from "./hand-view.js";
import { Judge } from "./judge.js";
import { movesFor } from "./moves.js";
import { showScores } from "./results.js";

async function join(id, token) {
  const api = new Api(token || keptKey());
  const game = new Game(api, id, redraw);
  const judge = new Judge(api, redraw);
  const hand = new Hand(redraw);
  const moves = movesFor(game, hand, judge);

  await patiently(() => game.load());
  const title = await patiently(() => variantTitle(api, game.view.variant));

  function redraw() {
    const { view } = game;
    hand.follow(view);
    judge.follow(view, hand);
    showFelt(view, title, moves);
    showHand(view, hand, judge);
    showScores(game);
    showActivity(game);
    setClock(view, api.clockOffset);
  }

  wireControls(moves, hand);
  $("replay").href = linkTo("replay", { game: id, token });
  $("game").hidden = $("replay").hidden = false;
  redraw();
  await game.follow();
}

reloadOnNewLink();
const { game, token } = readLink();
if (game && (token || keptKey())) reporting(join)(game, token);
else notify("This link lacks its game or its token. Check that it was copied whole.");

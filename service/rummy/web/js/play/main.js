// The table: joins a game, and keeps the page in step with it.

import { Api } from "../common/api.js";
import { $ } from "../common/dom.js";
import { keptKey, linkTo, readLink, reloadOnNewLink } from "../common/link.js";
import { notify, reporting } from "../common/notice.js";
import { showActivity } from "./activity.js";
import { chimeOnTurn, offerChime } from "./chime.js";
import { setClock } from "./clock.js";
import { wireControls } from "./controls.js";
import { revealWhenDue } from "./entropy.js";
import { showFelt } from "./felt.js";
import { Game } from "./game.js";
import { Hand } from "./hand.js";
import { showHand } from "./hand-view.js";
import { showHistory } from "./history.js";
import { Judge } from "./judge.js";
import { withMotion } from "./motion.js";
import { movesFor } from "./moves.js";
import { patiently } from "./patience.js";
import { offerPlayAgain } from "./play-again.js";
import { withdrawStaleQuestion } from "./question.js";
import { showScores } from "./results.js";
import { showSeats } from "./seats.js";
import { showStatus } from "./status.js";

async function join(id, token) {
  const api = new Api(token || keptKey());
  const game = new Game(api, id, redraw);
  const judge = new Judge(api, redraw);
  const hand = new Hand(redraw);
  const moves = movesFor(game, hand, judge);

  function redraw(events = []) {
    const { view } = game;
    hand.follow(view);
    judge.follow(view, hand);
    revealWhenDue(game);
    withdrawStaleQuestion(view);
    withMotion(view, events, () => {
      showSeats(game);
      showFelt(game, hand, moves);
      showStatus(game);
      showHand(game, hand, judge);
      setClock(view, api.clockOffset);
    });
    showScores(game, events);
    showActivity(game);
    showHistory(game);
    chimeOnTurn(view);
  }

  await patiently(() => game.load());
  wireControls(game, hand, moves);
  offerChime();
  offerPlayAgain(game);
  $("replay").href = $("see-replay").href = linkTo("replay", { game: id, token });
  for (const part of ["game", "menu", "open-menu", "open-rules"]) $(part).hidden = false;
  redraw();
  await game.follow(token?.startsWith("rt_") ? token : null);
}

reloadOnNewLink();
const { game, token } = readLink();
if (game && (token || keptKey())) reporting(join)(game, token);
else notify("This link lacks its game or its token. Check that it was copied whole.");

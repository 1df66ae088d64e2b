// The table: joins a game, and keeps the page in step with it.

import { Api, gamePath, Problem } from "../common/api.js";
import { $ } from "../common/dom.js";
import { forgetRefused, keepKey, keptKey, keyFromAnotherTab, reloadOnSignOut } from "../common/key.js";
import { dropFromLink, linkTo, readLink, reloadOnNewLink } from "../common/link.js";
import { showActivity } from "./activity.js";
import { chimeOnTurn, offerChime } from "./chime.js";
import { setClock } from "./clock.js";
import { showClosed, showRefusal } from "./closed.js";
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
import { showOffers } from "./offers.js";
import { patiently } from "./patience.js";
import { offerPlayAgain } from "./play-again.js";
import { Presses } from "./presses.js";
import { withdrawStaleQuestion } from "./question.js";
import { showScores } from "./results.js";
import { showSeats } from "./seats.js";
import { showStatus } from "./status.js";

const NO_CREDENTIAL = [
  "This link is not to a seat",
  "To play, check that your link was copied whole. To watch, sign in on the home page, and open this link again.",
];

async function join(api, id, token) {
  if (!token) reloadOnSignOut();
  const game = new Game(api, id, redraw);
  const judge = new Judge(api, redraw);
  const hand = new Hand(redraw);
  const presses = new Presses(game);
  const moves = movesFor(game, hand, judge, presses);

  function redraw(events = []) {
    if (game.isLost) return;
    const { view } = game;
    presses.follow(view);
    hand.follow(view);
    judge.follow(view, hand);
    revealWhenDue(game);
    withdrawStaleQuestion(view);
    withMotion(view, events, () => {
      showSeats(game);
      showFelt(game, hand, moves);
      showStatus(game);
      showOffers(game, moves);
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
  presses.reportUnsent();
  await game.follow(token);
}

/** Opens the table with the link's `token` or `key`, or else with the kept key. */
async function open(id, { token = null, key = null }) {
  const credential = token ?? key ?? keptKey();
  const api = new Api(credential);
  try {
    if (key) {
      // From here on the key is only where Sign out can end it.
      dropFromLink("token");
      await patiently(() => api.get("credential"));
      keepKey(key);
    }
    await join(api, id, token);
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    if (problem.status === 401) forgetRefused(credential, id);
    if (problem.status === 401 && !token) return showClosed(...NO_CREDENTIAL);
    return showRefusal(problem, () => api.get(gamePath(id)));
  }
}

reloadOnNewLink();
const { game, token } = readLink();
if (!game) {
  dropFromLink("token");
  showClosed("This link is incomplete", "Check that it was copied whole.");
} else if (token?.startsWith("rt_")) open(game, { token });
else if (token || keptKey()) open(game, { key: token || null });
else {
  showClosed(...NO_CREDENTIAL);
  keyFromAnotherTab().then(() => location.reload());
}

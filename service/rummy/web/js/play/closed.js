// What takes the table's place when its link no longer opens the game.

import { pause } from "../common/api.js";
import { $, show } from "../common/dom.js";
import { clearNotice } from "../common/notice.js";

const RECHECK_MS = 3000;

const STAND_INS = {
  playing: [
    "A bot is playing for you",
    "It has your cards and your score. To take your seat back, ask whoever started the game. They can hand it back " +
      "from the home page, and send you a new link.",
  ],
  finished: ["A bot finished this game for you", "Whoever started the game can show you how it came out."],
};
const ENDED_LINK = [
  "This link does not open the table",
  "It was replaced by a newer one, or was not copied whole. Ask whoever started the game for your link.",
];

export function showClosed(title, text) {
  for (const part of ["game", "menu", "open-menu", "open-rules"]) $(part).hidden = true;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  clearNotice();
  document.title = `${title} · Rummy Referee`;
  show($("title"), "Table");
  show($("closed-title"), title);
  show($("closed-text"), text);
  $("closed").hidden = false;
}

/** Says why the service refused the link. While a bot has the seat, `readGame` is called again to see if it still does. */
export async function showRefusal(refusal, readGame) {
  for (let problem = refusal; ; ) {
    const standIn = problem.body.stand_in;
    const other = problem.status === 401 ? ENDED_LINK : ["This game cannot be opened", problem.message];
    showClosed(...(STAND_INS[standIn] ?? other));
    if (standIn !== "playing") return;
    await pause(RECHECK_MS);
    await readGame().catch((next) => {
      if (!next.mayPass) problem = next;
    });
  }
}

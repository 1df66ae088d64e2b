// The replay: loads a game's record, lays it out, and keeps it up to date.

import { $, el, show } from "../common/dom.js";
import { copyLink, linkTo, readLink } from "../common/link.js";
import { notify, reporting } from "../common/notice.js";
import { openSeatLinks } from "../common/seat-links.js";
import { signIn } from "../common/sign-in.js";
import { showPickers, wireControls } from "./controls.js";
import { showAttempts, showDeclarations } from "./disputes.js";
import { follow } from "./follow.js";
import { showHeadline } from "./headline.js";
import { showLines } from "./lines.js";
import { Playhead } from "./playhead.js";
import { offerPrinting } from "./printing.js";
import { showProof } from "./proof.js";
import { GameRecord } from "./record.js";
import { offerRulings } from "./ruling-dialog.js";
import { showScores } from "./scores.js";
import { showTabs } from "./tabs.js";

const link = readLink();

async function open(api, caller) {
  const record = new GameRecord(api, link.game, caller);
  await record.update();
  const playhead = new Playhead(api, record, link, showAccount);
  const goTo = (seq) => {
    playhead.goTo(seq);
    $("moment").scrollIntoView({ block: "nearest" });
  };

  function showAccount(account) {
    showLines(record, account, (seq) => playhead.goTo(seq));
    showScores(record, account, goTo);
    showDeclarations(record, account, goTo);
    showAttempts(record, account, goTo);
    showTabs({ declarations: account.declarations?.length, attempts: account.attempts?.length });
  }

  function showRecord() {
    showHeadline(record);
    showProof(api, record);
    showPickers(record);
    return playhead.catchUp();
  }

  async function update() {
    await record.update();
    await showRecord();
  }

  document.title = `Replay of ${record.view.reference ?? record.view.id} · Rummy Referee`;
  show($("title"), record.title, el("span", { class: "on-screen" }, " · Replay"));
  wireControls(playhead);
  offerPrinting(record, playhead);
  offerRulings(api, record, update);
  $("seat-links").onclick = () => openSeatLinks(api, record.view);
  $("acts").hidden = caller.role !== "operator" || Boolean(record.view.damage);
  // The copied link holds no credential, so it is safe to paste into a ticket.
  $("copy").onclick = reporting(() => copyLink(linkTo("replay", { game: link.game, ...playhead.place }), $("copy")));
  addEventListener("reachable", playhead.refresh);

  $("game").hidden = $("tools").hidden = false;
  $("sign-in").hidden = true;
  await showRecord();
  reporting(follow)(api, record, update);
}

if (link.game) signIn(open, { given: link.token, game: link.game });
else notify("This link names no game. Check that it was copied whole.");

// The replay: loads a game's record, lays it out, and keeps it up to date.

import { Problem } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { may, reloadBlank } from "../common/key.js";
import { copyLink, linkTo, onReturn, readLink } from "../common/link.js";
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
import { showRounds, showScores } from "./scores.js";
import { showTabs } from "./tabs.js";

const link = readLink();

async function open(api, caller) {
  if (!caller.game && !may(caller, "read")) throw new Problem(403, "A replay needs a key that may read games.");
  const record = new GameRecord(api, link.game, caller);
  await record.update();
  const playhead = new Playhead(api, record, { ...link, token: caller.game && link.token }, showAccount);
  const goTo = (seq) => {
    playhead.goTo(seq);
    $("moment").scrollIntoView({ block: "nearest" });
  };

  function showAccount(account) {
    showLines(record, account, (seq) => playhead.goTo(seq));
    showRounds(record, account, goTo);
    showDeclarations(record, account, goTo);
    showAttempts(record, account, goTo);
    showTabs({ declarations: account.declarations?.length, attempts: account.attempts?.length });
  }

  function showRecord() {
    $("rule").hidden = !may(caller, "clock", "results", "seats");
    $("seat-links").hidden = !may(caller, "seats");
    $("acts").hidden = $("rule").hidden || Boolean(record.view.damage);
    showInRulingForm();
    showProof(api, record);
    showPickers(record);
    showScores(record, goTo);
    return playhead.catchUp();
  }

  async function update() {
    await record.update().catch(leaveIfGone);
    await showRecord();
  }

  function showContact(inContact) {
    record.inContact = inContact;
    showHeadline(record, playhead);
  }

  document.title = `Replay of ${record.view.reference ?? record.view.id} · Rummy Referee`;
  show($("title"), record.title, el("span", { class: "on-screen" }, " · Replay"));
  wireControls(playhead);
  offerPrinting(record, playhead, update);
  const showInRulingForm = offerRulings(api, record, update);
  $("seat-links").onclick = () => openSeatLinks(api, record.view);
  // The copied link holds no credential, so it is safe to paste into a ticket.
  $("copy").onclick = reporting(() => copyLink(linkTo("replay", { game: link.game, ...playhead.place }), $("copy")));
  addEventListener("reachable", playhead.refresh);
  onReturn(reporting(update));

  $("game").hidden = $("copy").hidden = $("print").hidden = false;
  $("sign-in").hidden = true;
  await showRecord();
  reporting(() => follow(api, record, update, showContact).catch(leaveIfGone))();
}

/** Nothing of a purged game may stay on screen. The reloaded page says why it has gone. */
function leaveIfGone(problem) {
  if ([404, 410].includes(problem.status)) reloadBlank();
  throw problem;
}

if (link.game) signIn(open, { given: link.token, game: link.game });
else notify("This link names no game. Check that it was copied whole.");

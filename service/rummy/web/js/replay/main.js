// The replay: loads a game's record, and lays it out.

import { Api, gamePath } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import {
  cleanCredential,
  copyLink,
  isSpectatorToken,
  keptKey,
  linkTo,
  readLink,
  reloadOnNewLink,
} from "../common/link.js";
import { notify, oneAtATime, onSubmit, reporting } from "../common/notice.js";
import { wireControls } from "./controls.js";
import { showAttempts, showDeclarations } from "./disputes.js";
import { Playhead } from "./playhead.js";
import { showProof } from "./proof.js";
import { loadRecord } from "./record.js";
import { showScores } from "./scores.js";
import { showTabs } from "./tabs.js";

const link = readLink();

async function open(credential) {
  const api = new Api(credential);
  const record = await loadRecord(api, link.game, isSpectatorToken(credential));
  const playhead = new Playhead(api, record, link);
  const goTo = (seq) => {
    playhead.goTo(seq);
    $("moment").scrollIntoView({ block: "nearest" });
  };

  document.title = `Replay of ${record.view.reference ?? record.view.id} · Rummy Referee`;
  show($("title"), record.title, el("span", { class: "on-screen" }, " · Replay"));
  showProof(record);
  showScores(record, goTo);
  showDeclarations(record, goTo);
  showAttempts(record, goTo);
  showTabs({ declarations: record.declarations?.length, attempts: record.attempts?.length });
  wireControls(record, playhead);

  // The copied link holds no credential, so it is safe to paste into a ticket.
  $("copy").onclick = reporting(() => copyLink(linkTo("replay", { game: link.game, ...playhead.place }), $("copy")));
  $("print").onclick = () => print();
  $("evidence").onclick = oneAtATime(() => saveEvidence(api));
  $("game").hidden = $("tools").hidden = false;
  $("sign-in").hidden = true;
  await playhead.refresh();
}

async function saveEvidence(api) {
  const evidence = new Blob([await api.text(`${gamePath(link.game)}/evidence`)], { type: "application/json" });
  const save = document.createElement("a");
  save.href = URL.createObjectURL(evidence);
  save.download = `rummy-${link.game}.json`;
  save.click();
}

async function begin(credential) {
  try {
    if (credential) await open(credential);
  } finally {
    $("sign-in").hidden = !$("game").hidden;
  }
}

reloadOnNewLink();
onSubmit($("sign-in"), ({ key }) => open(cleanCredential(key)));
if (link.game) reporting(begin)(link.token || keptKey());
else notify("This link names no game. Check that it was copied whole.");

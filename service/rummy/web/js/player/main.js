// A player's page: their tallies, the leads that name them, and their games.

import { latestOnly, Problem } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { GameList, pageOfGames } from "../common/games.js";
import { may } from "../common/key.js";
import { onReturn, readLink } from "../common/link.js";
import { clearNotice, notify, reporting } from "../common/notice.js";
import { signIn } from "../common/sign-in.js";
import { nameOf } from "../common/words.js";
import { leadsOf } from "./leads.js";
import { talliesOf } from "./tallies.js";

const EXACT = "An id must match exactly, capitals included.";

const { id } = readLink();

async function open(api, caller) {
  if (!may(caller, "read")) throw new Problem(403, "A player's page needs a key that may read games.");
  const { variants } = await api.get("variants");
  const list = new GameList(api, caller, variants);
  const parts = [
    partIn($("tallies"), async () => talliesOf(await talliesFrom(api), variants)),
    partIn($("leads"), async () => leadsOf(await api.get("leads", { player: id, min_score: 0, limit: 10 }), id)),
  ];
  function refresh() {
    clearNotice();
    for (const part of parts) part();
    reporting(() => list.refresh())();
  }

  document.title = `${id} · Rummy Referee`;
  show($("name"), nameOf({ id }));
  show($("about"), id !== id.trim() && "This id begins or ends with a space.");
  $("player").hidden = false;
  for (const part of parts) part();
  reporting(() => list.find(() => pageOfGames(api, { player: id }), { advice: EXACT }))();
  onReturn(refresh);
  addEventListener("reachable", refresh);
}

/** Returns a function that fills `place` with what `load` gives. A part that fails leaves the others as they are. */
function partIn(place, load) {
  const fill = latestOnly(load, (content) => show(place, content));
  const refresh = reporting(() =>
    fill().catch((problem) => {
      if (!(problem instanceof Problem)) throw problem;
      const again = el("button", { type: "button", class: "link", onclick: refresh }, "Try again");
      show(place, el("p", { class: "error" }, `This could not be loaded. ${problem.message} `, again));
    }),
  );
  show(place, el("p", { class: "hint" }, "Loading…"));
  return refresh;
}

function talliesFrom(api) {
  return api.get("players", { id }).catch((problem) => {
    // Someone whose games are all live has no tallies yet.
    if (problem.status !== 404) throw problem;
  });
}

if (id) signIn(open, {});
else notify("This link names no player. Check that it was copied whole.");

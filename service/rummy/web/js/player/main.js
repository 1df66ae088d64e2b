// A player's page: their tallies, the leads that name them, and their games.

import { $, show } from "../common/dom.js";
import { GameList } from "../common/games.js";
import { readLink } from "../common/link.js";
import { notify } from "../common/notice.js";
import { signIn } from "../common/sign-in.js";
import { nameOf } from "../common/words.js";
import { leadsOf } from "./leads.js";
import { talliesOf } from "./tallies.js";

const { id } = readLink();

async function open(api, caller) {
  const [{ variants }, tallies, leads] = await Promise.all([
    api.get("variants"),
    api.get("players", { id }).catch((problem) => {
      // Someone whose games are all live has no tallies yet.
      if (problem.status !== 404) throw problem;
    }),
    api.get("leads", { player: id, min_score: 0, limit: 10 }),
  ]);
  await new GameList(api, caller, variants).find({ player: id });
  document.title = `${id} · Rummy Referee`;
  show($("name"), nameOf({ id }));
  show($("tallies"), talliesOf(tallies, variants));
  show($("leads"), leadsOf(leads, id));
  $("player").hidden = false;
}

if (id) signIn(open, {});
else notify("This link names no player. Check that it was copied whole.");

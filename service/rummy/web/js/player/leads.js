// The pairs that a player is in, most unusual first, with a link to each event behind them.

import { el } from "../common/dom.js";
import { playerLink } from "../common/games.js";
import { linkTo } from "../common/link.js";
import { utcOf } from "../common/times.js";
import { count, inWords, nameOf } from "../common/words.js";

export function leadsOf({ notice, leads }, id) {
  if (!leads.length) return el("p", { class: "hint" }, "There is no lead on this player.");
  const scale = "About one honest pair in 10,000 scores 4 or more, and each extra point is ten times rarer.";
  return [el("p", { class: "hint" }, `${notice} ${scale}`), leads.map((lead) => leadOf(lead, id))];
}

function leadOf({ players, score, games, signs }, id) {
  const other = players.find((each) => each !== id);
  const seen = signs.filter((sign) => sign.seen > 0);
  return el(
    "article",
    { class: "lead" },
    el("h3", {}, "With ", playerLink({ id: other }), " ", el("span", { class: "badge" }, `Score ${score.toFixed(1)}`)),
    el("p", { class: "hint" }, `Over ${count(games, "game")} together.`, !seen.length && " No sign was seen."),
    seen.map(signOf),
  );
}

function signOf({ sign, kind, giver, receiver, chances, seen, expected, events }) {
  const links = events.map(({ game, seq, at }) =>
    el("li", {}, el("a", { href: linkTo("replay", { game, at: seq }) }, `${utcOf(at)}, event ${seq}`)),
  );
  return el(
    "div",
    {},
    el("strong", {}, `${inWords(sign)}: `, nameOf({ id: giver }), " in favour of ", nameOf({ id: receiver })),
    el(
      "p",
      {},
      `${inWords(kind)} in ${seen} of ${count(chances, "chance")}, where ${expected.toFixed(1)} would be usual.`,
    ),
    el("ul", { class: "events" }, links),
  );
}

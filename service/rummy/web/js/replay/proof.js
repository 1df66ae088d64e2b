// Whether the log can be trusted, and the facts that identify it.

import { $, el, show } from "../common/dom.js";
import { dateOf, inWords, joined, nameOf, outcomeOf } from "../common/words.js";
import { fillTab } from "./tabs.js";

const MARKS = { passed: "✓", failed: "✗", skipped: "–" };

export function showProof({ view, title, verification }) {
  const [kind, verdict] = verdictOf(verification ?? { valid: false, ...view.damage });
  show($("verified"), el("span", { class: `badge ${kind}` }, verdict));
  const reference = view.reference && [" Reference: ", el("bdi", {}, view.reference)];
  show($("outcome"), outcomeOf(view), view.stacked && el("strong", {}, " Its cards were staged."), reference);

  const checks = (verification?.checks ?? []).map(({ name, result, detail }) =>
    el(
      "li",
      { class: result },
      el("strong", {}, `${MARKS[result]} ${inWords(name)}: ${result}`),
      el("span", { class: "hint" }, detail),
    ),
  );
  fillTab("proof", [factsOf(view, title), el("ul", { class: "checks", "aria-label": "Checks" }, checks)]);
}

function verdictOf({ valid, complete, first_bad_seq: seq, reason }) {
  if (!valid) return ["bad", `✗ Verification failed${seq ? ` at event ${seq}` : ""}: ${reason}`];
  return complete ? ["good", "✓ Verified"] : ["playing", "✓ Sound so far; hidden cards are unchecked"];
}

function factsOf(view, title) {
  const options = Object.entries(view.options).filter(([, value]) => value !== null);
  const facts = {
    Game: [title, ", ", el("code", {}, view.id)],
    Players: joined(
      view.players.map((player) => [nameOf(player), ` (seat ${player.seat})`]),
      ", ",
    ),
    Began: dateOf(view.created_at),
    "Last event": [`${view.version}, at `, dateOf(view.at)],
    Options: options.map(([name, value]) => `${name} ${value}`).join(", "),
    ...(view.head && {
      "Head hash": el("code", {}, view.head.hash),
      Signature: [el("code", {}, view.head.signature), " by key ", el("code", {}, view.head.key_id)],
    }),
  };
  const rows = Object.entries(facts).map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  return el("dl", { class: "facts" }, rows);
}

// Whether the log can be trusted, the facts that identify it, and the files that prove it to someone else.

import { el } from "../common/dom.js";
import { oneAtATime } from "../common/notice.js";
import { whenOf } from "../common/times.js";
import { inWords, joined, nameOf } from "../common/words.js";
import { fillTab } from "./tabs.js";

const MARKS = { passed: "✓", failed: "✗", skipped: "–" };

export function showProof(api, record) {
  const checks = (record.verification?.checks ?? []).map(({ name, result, detail }) =>
    el(
      "li",
      { class: result },
      el("strong", {}, `${MARKS[result]} ${inWords(name)}: ${result}`),
      el("span", { class: "hint" }, detail),
    ),
  );
  const list = el("ul", { class: "checks", "aria-label": "Checks" }, checks);
  fillTab("proof", [filesOf(api, record), factsOf(record), list]);
}

function filesOf(api, { path, view }) {
  const [evidence, proof] = [`rummy-${view.id}.json`, `rummy-${view.id}-proof.json`];
  const button = (route, name, text) => {
    const onclick = oneAtATime(async () => save(await api.text(`${path}/${route}`), name));
    return el("button", { type: "button", onclick }, text);
  };
  return el(
    "div",
    { class: "files on-screen" },
    button("evidence", evidence, "Evidence ↓"),
    el("a", { class: "button", href: ".well-known/jwks.json", download: "keys.json" }, "Public keys ↓"),
    button("proof", proof, "Ledger proof ↓"),
    el(
      "p",
      { class: "hint" },
      "The checks below are the service's own. Anyone can repeat them with ",
      el("code", {}, `rummy verify ${evidence} --keys keys.json`),
      ". The ledger proof shows that this game is in the app's signed list of games.",
    ),
  );
}

function save(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  el("a", { href, download: name }).click();
}

function optionOf(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object") return String(value).replaceAll("_", " ");
  return (
    Object.entries(value)
      .map((entry) => entry.join(" = "))
      .join(", ") || "as usual"
  );
}

function factsOf({ view, title }) {
  const options = Object.entries(view.options).filter(([, value]) => value !== null);
  const facts = {
    Game: [title, ", ", el("code", {}, view.id)],
    Players: joined(
      view.players.map((player) => [nameOf(player), ` (seat ${player.seat})`]),
      ", ",
    ),
    Began: whenOf(view.created_at),
    "Last event": [`${view.version}, at `, whenOf(view.at)],
    Options: options.map(([name, value]) => `${inWords(name)}: ${optionOf(value)}`).join(" · "),
    ...(view.head && {
      "Head hash": el("code", {}, view.head.hash),
      Signature: [el("code", {}, view.head.signature), " by key ", el("code", {}, view.head.key_id)],
    }),
  };
  const rows = Object.entries(facts).map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  return el("dl", { class: "facts" }, rows);
}

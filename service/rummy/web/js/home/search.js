// The form for finding the app's games.

import { gamePath, Problem } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { showingErrors } from "../common/forms.js";
import { GameList, pageOfGames } from "../common/games.js";
import { may } from "../common/key.js";
import { copyLink, onReturn, readLink, replaceLink } from "../common/link.js";
import { reporting } from "../common/notice.js";
import { utcOf } from "../common/times.js";

const GAME_ID = /[0-9a-f]{24}/i;
const EXACT = "An id or a reference must match exactly, capitals included.";
const BACKWARDS = { errors: [{ field: "until", message: "It is before the first day." }] };

/** Runs the search that the page's address holds. Returns a function that runs the current search again. */
export function offerSearch(api, caller, variants) {
  const form = $("search");
  form.closest("section").hidden = !may(caller, "read");
  if (!may(caller, "read")) return () => {};

  const choices = variants.map(({ name, title }) => el("option", { value: name }, title));
  show(form.elements.variant, el("option", { value: "" }, "Any"), choices);
  const link = readLink();
  for (const control of form.elements) if (link[control.name]) control.value = link[control.name];

  const list = new GameList(api, caller, variants);
  const run = showingErrors(form, async ({ reveal }) => {
    const fields = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
    if (!fields.since && !fields.until) fields.zone = null;
    replaceLink(fields);
    await list.find(...searchFor(api, fields));
    // The page ends at the form until the games have come, so it cannot scroll to them sooner.
    if (reveal) $("found").scrollIntoView({ block: "center" });
  });
  const runAgain = showingErrors(form, () => list.refresh());

  form.onsubmit = (event) => {
    event.preventDefault();
    run({ reveal: true });
  };
  $("copy-search").onclick = reporting(() => copyLink(location.href, $("copy-search")));
  onReturn(runAgain);
  addEventListener("reachable", runAgain);
  run({ reveal: Object.keys(link).length > 0 });
  return runAgain;
}

/** The function that loads the first page, and the words that go with it. */
function searchFor(api, { id, zone, since: first, until: last, ...filters }) {
  if (id) return [async () => ({ games: await gamesWithId(api, id) }), { about: " with that id" }];
  const [since, until] = [midnight(first, zone, 0), midnight(last, zone, 1)];
  const period = [since && ` from ${utcOf(since)}`, until && ` until ${utcOf(until)}`].filter(Boolean).join("");
  const words = { about: period && `, begun${period}`, advice: (filters.player || filters.reference) && EXACT };

  async function load() {
    if (first > last) throw new Problem(422, "", null, BACKWARDS);
    // A space at either end is usually a slip, but it may be part of the id.
    const page = await pageOfGames(api, { ...filters, since, until });
    const trimmed = Object.fromEntries(Object.entries(filters).map(([name, value]) => [name, value.trim()]));
    const hadSpaces = Object.keys(filters).some((name) => filters[name] !== trimmed[name]);
    return hadSpaces && !page.games.length ? pageOfGames(api, { ...trimmed, since, until }) : page;
  }
  return [load, words];
}

/** The start of the day that is `later` days after `day`. */
function midnight(day, zone, later) {
  if (!day) return null;
  const date = new Date(`${day}T00:00${zone === "utc" ? "Z" : ""}`);
  if (zone === "utc") date.setUTCDate(date.getUTCDate() + later);
  else date.setDate(date.getDate() + later);
  return date.toISOString();
}

/** Only a list's row counts a game's incidents, so the game is looked up, and then listed by when it began. */
async function gamesWithId(api, typed) {
  const id = typed.match(GAME_ID)?.[0].toLowerCase();
  if (!id) return [];
  try {
    const { created_at: since } = await api.get(gamePath(id));
    const { games } = await api.get("games", { since, until: new Date(Date.parse(since) + 1).toISOString() });
    return games.filter((game) => game.id === id);
  } catch (problem) {
    if (problem.status === 404) return [];
    throw problem;
  }
}

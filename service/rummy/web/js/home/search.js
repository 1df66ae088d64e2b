// The form for finding the app's games.

import { gamePath } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { onFormSubmit } from "../common/forms.js";
import { utcOf } from "../common/times.js";

const GAME_ID = /[0-9a-f]{24}/i;

/** Returns a function that runs the current search again. */
export function offerSearch(api, variants, list) {
  const choices = variants.map(({ name, title }) => el("option", { value: name }, title));
  show($("search").elements.variant, el("option", { value: "" }, "Any"), choices);
  let fields = {};

  async function search() {
    const { id, zone, since: first, until: last, ...filters } = fields;
    if (id) return list.show(await gamesWithId(api, id), " with that id");
    const [since, until] = [midnight(first, zone, 0), midnight(last, zone, 1)];
    const period = [since && ` from ${utcOf(since)}`, until && ` until ${utcOf(until)}`].filter(Boolean).join("");
    return list.find({ ...filters, since, until }, period && `, begun${period}`);
  }

  onFormSubmit($("search"), (typed) => {
    fields = typed;
    return search();
  });
  return search;
}

/** The start of the day that is `later` days after `day`. */
function midnight(day, zone, later) {
  if (!day) return null;
  const date = new Date(`${day}T00:00${zone === "utc" ? "Z" : ""}`);
  if (zone === "utc") date.setUTCDate(date.getUTCDate() + later);
  else date.setDate(date.getDate() + later);
  return date.toISOString();
}

/** A view has no count of incidents, so the game's row is then fetched by the moment at which it began. */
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

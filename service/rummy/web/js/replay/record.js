// Everything that the service holds about one game, as far as the credential may see it.

import { gamePath, variantTitle } from "../common/api.js";

export async function loadRecord(api, id, spectator) {
  const path = gamePath(id);
  const view = await api.get(path);
  // A damaged log answers only some of these, and what it does answer is what a reader then needs most.
  const part = (route, query) =>
    api.get(path + route, query).catch((problem) => {
      if (problem.code === "log_damaged") return null;
      throw problem;
    });
  const [title, start, events, scores, transcript, verification, declared, refused] = await Promise.all([
    variantTitle(api, view.variant),
    part("", { at: 1 }),
    loadEvents(api, path, view.version),
    part("/scores"),
    part("/transcript", { format: "json" }),
    part("/verification"),
    part("/declarations"),
    spectator ? null : part("/attempts"),
  ]);
  return {
    path,
    title,
    view,
    events,
    scores,
    verification,
    startingTotals: start?.players.map(({ total }) => total),
    lines: transcript?.lines ?? [],
    declarations: declared?.declarations,
    attempts: refused?.attempts,
  };
}

async function loadEvents(api, path, version) {
  const events = [];
  while (events.length < version) {
    const page = await api.get(`${path}/events`, { after: events.length });
    if (!page.events.length) break;
    events.push(...page.events);
  }
  return events.slice(0, version);
}

// One click to a seat against bots.

import { RequestKeys } from "../common/api.js";
import { $, el, show } from "../common/dom.js";
import { linkTo } from "../common/link.js";
import { oneAtATime } from "../common/notice.js";
import { count } from "../common/words.js";

/** Slow enough to follow what a bot does. */
export const BOT_DELAY_MS = 700;

export const playerFor = (seat) => (seat ? { id: `bot-${seat}`, bot: "easy" } : { id: "guest" });

export function offerQuickGames(api, variants) {
  const keys = new RequestKeys();
  // Coming back from the table may restore this page as it was, and a press then means a new game.
  addEventListener("pageshow", () => keys.renew());
  const start = oneAtATime(async (variant) => {
    const players = Array.from({ length: variant.min_players }, (_, seat) => playerFor(seat));
    const body = { variant: variant.name, players, options: { bot_delay_ms: BOT_DELAY_MS } };
    const game = await api.change("games", body, keys.keyFor(body));
    location.assign(linkTo("play", { game: game.id, token: game.tokens.seats[0] }));
  });
  const tiles = variants.map((variant) =>
    el(
      "button",
      { type: "button", class: "tile", onclick: () => start(variant) },
      el("strong", {}, variant.title),
      el("span", { class: "hint" }, `You and ${count(variant.min_players - 1, "bot")}`),
      el("span", { class: "go" }, "Play now →"),
    ),
  );
  show($("quick"), tiles);
}

// The links to a table's seats: handing them out, and replacing them.

import { gamePath, RequestKeys } from "./api.js";
import { el, show } from "./dom.js";
import { formAction } from "./forms.js";
import { copyLink, linkTo } from "./link.js";
import { reporting } from "./notice.js";
import { nameOf } from "./words.js";

const SPECTATORS = { seat: "spectator", id: "Spectators" };

/** Everyone who is given a link. */
export const holdersOf = (players) => [...players.filter(({ bot }) => !bot), SPECTATORS];

export function linkRow(game, holder, token) {
  const href = linkTo("play", { game, token });
  const copy = reporting((event) => copyLink(href, event.target));
  return el(
    "li",
    {},
    el("strong", {}, nameOf(holder)),
    el("a", { href, target: "_blank", class: "button", "aria-label": `Open the table for ${holder.id}` }, "Open"),
    el("button", { type: "button", "aria-label": `Copy the link for ${holder.id}`, onclick: copy }, "Copy link"),
  );
}

/** `issued` holds tokens that were just made, by seat. */
export function openSeatLinks(api, game, issued = {}) {
  const tokens = { ...issued };
  const list = el("ul", {});
  const form = el(
    "form",
    { class: "stack", method: "dialog" },
    el("h2", {}, "Seat links"),
    el("p", { class: "hint" }, "A new link ends the old one at once, and the game's log records it."),
    el("div", { class: "links" }, list),
    el("p", { class: "error", role: "alert" }),
    el("p", { class: "acts" }, el("button", { type: "submit" }, "Close")),
  );
  const keys = new RequestKeys();
  const reissue = formAction(form, async (seat) => {
    const path = `${gamePath(game.id)}/seats/${seat}/token`;
    tokens[seat] = (await api.change(path, undefined, keys.keyFor(seat))).token;
    draw();
  });
  function rowOf(holder) {
    if (tokens[holder.seat]) return linkRow(game.id, holder, tokens[holder.seat]);
    const button = { type: "button", "aria-label": `New link for ${holder.id}`, onclick: () => reissue(holder.seat) };
    return el("li", {}, el("strong", {}, nameOf(holder)), el("button", button, "New link"));
  }
  const draw = () => show(list, holdersOf(game.players).map(rowOf));

  draw();
  const dialog = el("dialog", { id: "reissue", "aria-label": "Seat links" }, form);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

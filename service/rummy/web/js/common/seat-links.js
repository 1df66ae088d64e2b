// What the host of a game can do: hand out links, pause the game, have a bot stand in, and hand a seat back.

import { gamePath, Problem, pause } from "./api.js";
import { el, show } from "./dom.js";
import { formAction } from "./forms.js";
import { copyLink, linkTo } from "./link.js";
import { reporting } from "./notice.js";
import { nameOf } from "./words.js";

const SPECTATORS = { seat: "spectator", id: "Spectators" };
const REFRESH_MS = 2000;
/** A ruling needs a reason, which everyone at the table can read. */
const REASON = "The host asked for it.";
const HINT =
  "Send each player their own link. Whoever holds it can see and play that hand. A new link ends the old one.";

/**
 * Returns a form with the host's controls, which follows the game for as long as it is on the page.
 * `game` is a view or a list's row. `issued` holds tokens that were just made, by seat.
 */
export function hostControls(api, game, issued, changed = () => {}) {
  const [path, tokens] = [gamePath(game.id), { ...issued }];
  const [state, list] = [el("p", { class: "state" }), el("ul", {})];
  const error = el("p", { class: "error", role: "alert" });
  const form = el("form", { class: "links" }, state, el("p", { class: "hint" }, HINT), list, error);
  let view = game;

  function see(next) {
    if (next.version <= view.version) return;
    // A token ends when its seat changes hands.
    for (const { seat, former } of view.players) {
      if (former && former.length !== next.players[seat].former.length) delete tokens[seat];
    }
    view = next;
    draw();
  }

  const act = formAction(form, async (action) => {
    await action();
    draw();
    await changed();
  });

  async function rule(ruling) {
    const after = await api.change(`${path}/rulings`, { ...ruling, reason: REASON });
    see(after);
    if (after.token) tokens[ruling.seat] = after.token;
  }

  async function giveSeat({ seat, id }, bot) {
    see(await api.get(path));
    if (view.players[seat].id !== id) throw new Problem(409, "Someone else has taken that seat since.");
    await rule({ kind: "substitute", seat, player: { id, bot } });
  }

  async function reissue({ seat }) {
    tokens[seat] = (await api.change(`${path}/seats/${seat}/token`)).token;
  }

  // The first click may put another button in this one's place, which the second of a double click must not press.
  const button = (text, label, action) =>
    el("button", { type: "button", "aria-label": label, onclick: ({ detail }) => detail < 2 && act(action) }, text);

  function linkTools(holder) {
    const { seat, id } = holder;
    if (!tokens[seat]) return button("New link", `New link for ${id}`, () => reissue(holder));
    const href = linkTo("play", { game: game.id, token: tokens[seat] });
    const copy = reporting((event) => copyLink(href, event.target));
    return [
      el("a", { href, target: "_blank", class: "button", "aria-label": `Open the table for ${id}` }, "Open"),
      el("button", { type: "button", "aria-label": `Copy link for ${id}`, onclick: copy }, "Copy link"),
    ];
  }

  function rowOf(holder) {
    const { id, stand_in: hasStandIn } = holder;
    const isIn = holder !== SPECTATORS && !view.result && !["eliminated", "removed"].includes(holder.state);
    const tools = hasStandIn
      ? isIn && button("Hand back", `Hand back the seat of ${id}`, () => giveSeat(holder, null))
      : [
          linkTools(holder),
          isIn && button("Let a bot play", `Let a bot play for ${id}`, () => giveSeat(holder, "hard")),
        ];
    const note = hasStandIn && el("small", { class: "hint" }, " · a bot is standing in");
    return el("li", {}, el("span", { class: "holder" }, el("strong", {}, nameOf(holder)), note), tools);
  }

  function draw() {
    const [text, kind, label] = view.paused
      ? ["The game is paused.", "resume", "Resume"]
      : ["The game is on.", "pause", "Pause"];
    if (view.result) show(state, el("strong", {}, "The game has ended."));
    else if (!view.round && !view.paused) show(state, el("strong", {}, "The cards are dealt when everyone is ready."));
    else
      show(
        state,
        el("strong", {}, text),
        button(label, `${label} the game`, () => rule({ kind })),
      );
    show(list, [...view.players.filter((player) => !player.bot || player.stand_in), SPECTATORS].map(rowOf));
  }

  async function follow() {
    do {
      // The next press reports a service that cannot be reached.
      if (!document.hidden) await api.get(path).then(see, () => {});
      await pause(REFRESH_MS);
    } while (form.isConnected && !view.result);
  }

  draw();
  follow();
  return form;
}

/** Opens the host's controls in a dialog. */
export function openSeatLinks(api, game, issued = {}, changed = undefined) {
  const close = el("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const parts = [
    el("h2", {}, "Manage the game"),
    hostControls(api, game, issued, changed),
    el("p", { class: "acts" }, close),
  ];
  const dialog = el("dialog", { id: "reissue", "aria-label": "Manage the game" }, el("div", { class: "stack" }, parts));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

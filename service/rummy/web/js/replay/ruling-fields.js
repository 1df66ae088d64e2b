// The kinds of ruling, and the fields that each takes. Whether one fits the game is for the service to say.

import { $, el, show } from "../common/dom.js";

const KINDS = {
  adjust: { title: "Adjust a total", fields: ["seat", "amount", "from_seat"] },
  note: { title: "Add a note", effect: "It has no effect on play.", fields: ["about"] },
  void: { title: "Void the game", effect: "Nobody wins or loses. This is final.", when: "ended" },
  pause: { title: "Pause the game", effect: "Clocks and bots stand still until you resume it.", when: "live" },
  resume: { title: "Resume the game", effect: "The turn gets its full time again.", when: "live" },
  extend: { title: "Extend the turn", effect: "It moves the turn's deadline.", fields: ["seconds"], when: "live" },
  substitute: {
    title: "Substitute a player",
    effect: "The seat, its cards and its total change hands. Give the same id for a stand-in, or to hand it back.",
    fields: ["seat", "id", "bot"],
    when: "live",
  },
  remove: {
    title: "Remove a player",
    effect: "It is as if they had left. This is final.",
    fields: ["seat"],
    when: "live",
  },
  abort: { title: "Abort the game", effect: "It ends now, with no winner. This is final.", when: "live" },
};
const NUMBERS = ["seat", "amount", "from_seat", "seconds"];

const option = (value, text) => el("option", { value }, text);
const needsPayer = (record) => record.account.scores.losers_pay_winner;

export function kindsFor(record) {
  const kinds = Object.entries(KINDS).filter(([, { when }]) => when !== (record.live ? "ended" : "live"));
  return kinds.map(([kind, { title }]) => option(kind, title));
}

export function showFields(kind, record) {
  const { fields = [], effect } = KINDS[kind];
  const adjusting = needsPayer(record)
    ? "The amount is added to one player's total, and taken from another's."
    : "These totals are penalty points, so a negative amount favours the player.";
  show($("ruling-effect"), effect ?? adjusting);
  $("ruling-fields").replaceChildren(...fields.map((field) => fieldOf(field, record)).filter(Boolean));
}

function fieldOf(field, record) {
  const players = record.view.players.map(({ seat, id }) => option(seat, id));
  const label = (text, tag, attributes, ...choices) => el("label", {}, text, el(tag, attributes, choices));
  const player = (text, name) => label(text, "select", { name, required: true }, option("", "Choose…"), players);
  const number = (text, name) => label(text, "input", { name, type: "number", required: true });
  const levels = [option("", "Human"), option("easy", "Easy bot"), option("hard", "Hard bot")];
  const fields = {
    seat: () => player("Player", "seat"),
    about: () => label("About", "select", { name: "seat" }, option("", "The whole game"), players),
    amount: () => number("Amount", "amount"),
    from_seat: () => needsPayer(record) && player("Taken from", "from_seat"),
    seconds: () => number("Seconds", "seconds"),
    id: () => label("New player's id", "input", { name: "player.id", required: true, autocomplete: "off" }),
    bot: () => label("Played by", "select", { name: "player.bot" }, levels),
  };
  return fields[field]();
}

/** The form's values as the body of a ruling. */
export function rulingFrom(values) {
  const numbers = NUMBERS.filter((name) => values[name]).map((name) => [name, Number(values[name])]);
  const player = "player.id" in values && { player: { id: values["player.id"], bot: values["player.bot"] || null } };
  return { kind: values.kind, reason: values.reason, ...Object.fromEntries(numbers), ...player };
}

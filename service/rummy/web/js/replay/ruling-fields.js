// The ruling form's fields. The service says which kinds of ruling the game would take, and for which seats.

import { $, el, show } from "../common/dom.js";
import { listed, nameOf } from "../common/words.js";

// A note comes first, since every game takes one and it changes nothing.
const KINDS = {
  note: { title: "Add a note", effect: "It has no effect on play.", fields: ["about"] },
  adjust: { title: "Adjust a total", effect: adjusting, fields: ["seat", "amount", "from_seat"] },
  pause: { title: "Pause the game", effect: "Clocks and bots stand still until you resume it." },
  resume: { title: "Resume the game", effect: "The clock runs again, and bots play on." },
  extend: { title: "Extend the turn", effect: extending, fields: ["seconds"] },
  substitute: {
    title: "Substitute a player",
    effect: "The seat, its cards and its total change hands. Keep the id for a stand-in, or to hand the seat back.",
    fields: ["seat", "id", "bot"],
  },
  remove: { title: "Remove a player", effect: "It is as if they had left. This is final.", fields: ["seat"] },
  abort: { title: "Abort the game", effect: "It ends now, with no winner. This is final." },
  void: { title: "Void the game", effect: "Nobody wins or loses. This is final." },
};
const NUMBERS = ["seat", "amount", "from_seat", "seconds"];

const option = (value, text) => el("option", { value }, text);

function adjusting({ account: { scores } }) {
  if (scores.losers_pay_winner) return "The amount is added to one player's total, and taken from another's.";
  return scores.highest_wins
    ? "The highest total wins, so a positive amount favours the player."
    : "These totals are penalty points, so a negative amount favours the player.";
}

function extending({ view: { turn, players, waiting_on: waitingOn } }) {
  const names = listed(waitingOn.map((seat) => nameOf(players[seat])));
  if (turn) return ["It is ", names, "'s turn, so they get the time."];
  return waitingOn.length ? ["The table is waiting for ", names, ", who would get the time."] : "No clock is running.";
}

export class RulingFields {
  #controls;
  #record;
  #legal = [];

  constructor(form, record) {
    this.#controls = form.elements;
    this.#record = record;
    this.#controls.kind.onchange = () => this.#showFields();
  }

  /** `legal` lists the rulings that the game would take. */
  offer(legal) {
    this.#legal = legal;
    const kinds = Object.entries(KINDS).filter(([name]) => legal.some(({ kind }) => kind === name));
    this.#controls.kind.replaceChildren(...kinds.map(([name, { title }]) => option(name, title)));
    this.#showFields();
  }

  showEffect() {
    const { effect } = KINDS[this.#controls.kind.value];
    show($("ruling-effect"), typeof effect === "function" ? effect(this.#record) : effect);
  }

  /** The form's values as the body of a ruling. */
  rulingFrom(values) {
    const numbers = NUMBERS.filter((name) => values[name]).map((name) => [name, Number(values[name])]);
    const ruling = { kind: values.kind, reason: values.reason, ...Object.fromEntries(numbers) };
    if (!("player.id" in values)) return ruling;
    // The form trims what is typed, but the holder's own id may really end in a space.
    const holder = this.#record.view.players[ruling.seat].id;
    const id = this.#controls["player.id"].value === holder ? holder : values["player.id"];
    return { ...ruling, player: { id, bot: values["player.bot"] || null } };
  }

  #showFields() {
    const kind = this.#controls.kind.value;
    const { seats } = this.#legal.find((each) => each.kind === kind);
    const controls = (KINDS[kind].fields ?? []).map((field) => fieldOf(field, seats, this.#record));
    $("ruling-fields").replaceChildren(...controls.filter(Boolean));
    if (kind === "substitute") this.#controls.seat.onchange = () => this.#suggestSubstitute();
    this.showEffect();
  }

  /** The usual substitution is a bot for a human who is away, or that human back again. */
  #suggestSubstitute() {
    const holder = this.#record.view.players[this.#controls.seat.value];
    this.#controls["player.id"].value = holder?.id ?? "";
    this.#controls["player.bot"].value = holder && !holder.bot ? "easy" : "";
  }
}

function fieldOf(field, seats, { view, account }) {
  const players = (seats ?? []).map((seat) => option(seat, view.players[seat].id));
  const label = (text, tag, attributes, ...choices) => el("label", {}, text, el(tag, attributes, choices));
  const player = (text, name) => label(text, "select", { name, required: true }, option("", "Choose…"), players);
  const number = (text, name) => label(text, "input", { name, type: "number", required: true });
  const asTyped = { autocomplete: "off", autocapitalize: "none", autocorrect: "off", spellcheck: "false" };
  const levels = [option("", "Human"), option("easy", "Easy bot"), option("hard", "Hard bot")];
  const fields = {
    seat: () => player("Player", "seat"),
    about: () => label("About", "select", { name: "seat" }, option("", "The whole game"), players),
    amount: () => number("Amount", "amount"),
    from_seat: () => account.scores.losers_pay_winner && player("Taken from", "from_seat"),
    seconds: () => number("Seconds", "seconds"),
    id: () => label("Id from now on", "input", { name: "player.id", required: true, ...asTyped }),
    bot: () => label("Played by", "select", { name: "player.bot" }, levels),
  };
  return fields[field]();
}

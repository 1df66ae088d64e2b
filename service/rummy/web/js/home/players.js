// The rows of players in the form for a new game.

import { $, el } from "../common/dom.js";
import { playerFor } from "./quick-game.js";

const KINDS = { "": "Person", easy: "Easy bot", hard: "Hard bot" };

const rows = () => [...$("players").children];

export function readPlayers() {
  return rows().map((row) => ({
    id: row.querySelector("input").value.trim(),
    bot: row.querySelector("select").value || null,
  }));
}

/** Shows these players, with as many added or left out as the variant needs. `shown` is told of each new list. */
export function showPlayers(variant, given, shown) {
  const players = given.slice(0, variant.max_players);
  while (players.length < variant.min_players) players.push(newcomer(players));
  const remove = (seat) => {
    showPlayers(variant, readPlayers().toSpliced(seat, 1), shown);
    $("add-player").focus();
  };
  const mayRemove = players.length > variant.min_players;
  $("players").replaceChildren(...players.map((player, seat) => rowFor(player, seat, mayRemove && remove)));
  shown(players);
  $("add-player").disabled = players.length === variant.max_players;
  $("add-player").onclick = () => {
    showPlayers(variant, [...readPlayers(), newcomer(readPlayers())], shown);
    rows().at(-1).querySelector("input").select();
  };
}

function newcomer(players) {
  let number = players.length;
  while (players.some(({ id }) => id === playerFor(number).id)) number++;
  return playerFor(number);
}

function rowFor(player, seat, remove) {
  const kinds = Object.entries(KINDS).map(([value, text]) =>
    el("option", { value, selected: value === player.bot }, text),
  );
  const which = `player ${seat + 1}`;
  return el(
    "div",
    { class: "player" },
    el("span", { class: "hint", "aria-hidden": "true" }, seat + 1),
    el("input", {
      value: player.id,
      required: true,
      autocomplete: "off",
      autocapitalize: "none",
      spellcheck: "false",
      name: `players.${seat}.id`,
      "aria-label": `Name of ${which}`,
    }),
    el("select", { name: `players.${seat}.bot`, "aria-label": `Who is ${which}` }, kinds),
    el(
      "button",
      { type: "button", "aria-label": `Remove ${which}`, disabled: !remove, onclick: () => remove(seat) },
      "×",
    ),
  );
}

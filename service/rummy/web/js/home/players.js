// The rows of players in the form for a new game.

import { $, el } from "../common/dom.js";
import { playerFor } from "./quick-game.js";

const KINDS = { "": "Human", easy: "Easy bot", hard: "Hard bot" };

const rows = () => [...$("players").children];

export function readPlayers() {
  return rows().map((row) => ({
    id: row.querySelector("input").value.trim(),
    bot: row.querySelector("select").value || null,
  }));
}

/** Shows these players, with as many added or left out as the variant needs. */
export function showPlayers(variant, given) {
  const players = given.slice(0, variant.max_players);
  while (players.length < variant.min_players) players.push(newcomer(players));
  $("players").replaceChildren(...players.map((player, seat) => rowFor(variant, player, seat, players.length)));
  $("add-player").disabled = players.length === variant.max_players;
  $("add-player").onclick = () => {
    showPlayers(variant, [...readPlayers(), newcomer(readPlayers())]);
    rows().at(-1).querySelector("input").select();
  };
}

function newcomer(players) {
  let number = players.length;
  while (players.some(({ id }) => id === playerFor(number).id)) number++;
  return playerFor(number);
}

function rowFor(variant, player, seat, seats) {
  const kinds = Object.entries(KINDS).map(([value, text]) =>
    el("option", { value, selected: value === player.bot }, text),
  );
  const remove = () => {
    showPlayers(variant, readPlayers().toSpliced(seat, 1));
    $("add-player").focus();
  };
  const disabled = seats === variant.min_players;
  return el(
    "div",
    { class: "player" },
    el("input", {
      value: player.id,
      required: true,
      autocomplete: "off",
      name: `players.${seat}.id`,
      "aria-label": `Id of seat ${seat}`,
    }),
    el("select", { name: `players.${seat}.bot`, "aria-label": `Who plays seat ${seat}` }, kinds),
    el("button", { type: "button", "aria-label": `Remove seat ${seat}`, disabled, onclick: remove }, "×"),
  );
}

// A variant's options as form fields. The service gives each one's type, range and default.

import { $, el } from "../common/dom.js";
import { inWords } from "../common/words.js";

const PREFIX = "options.";

/** A label and a hint for each option whose name or description is written for programmers. */
const WORDS = {
  turn_seconds: ["Seconds for each turn", "Leave it empty to play with no clock."],
  first_dealer: ["First dealer", ""],
  round_break_seconds: ["Seconds between rounds", "Extra time on a round's first turn, to look at the last result."],
  wait_for_ready: ["Wait for everyone", "Deal only when every person has said that they are ready."],
  ready_seconds: ["Seconds to wait for everyone", "After that, the game is called off."],
  bot_delay_ms: ["A bot's pause before each move", "In thousandths of a second."],
  pause_when_idle: ["Pause when nobody is playing", "If everyone misses a turn, the game waits for someone to return."],
  sealed_entropy: ["Sealed shuffle", "Everyone's browser helps to shuffle, so that nobody can choose the deal."],
  wild_joker: ["Cut a wild card", "Its rank is wild. Otherwise only the jokers are."],
  max_set_size: ["Largest set", "Any cards past four must be wild."],
  max_points: ["Most points for a hand", "A wrong declaration costs this too."],
  miss_penalty: ["Cost of leaving", "Missing three turns in a row costs this too."],
  limit_wilds: ["Limit wilds", "A meld may not have more wilds than other cards."],
  wild_rank_always_wild: [
    "The wild rank is always wild",
    "With wilds limited, it counts as one even in its own place.",
  ],
};

export function showOptions(options, chosen, players) {
  const fields = options.map((option) => fieldFor(option, chosen[option.name] ?? option.default, players));
  $("options").replaceChildren(...fields);
}

function fieldFor(option, value, players) {
  const { type, choices, minimum: min, maximum: max } = option;
  const [label, description] = WORDS[option.name] ?? [inWords(option.name), option.description];
  const [name, hint] = [PREFIX + option.name, el("small", { class: "hint" }, description)];
  if (type === "boolean") {
    const box = el("input", { name, type: "checkbox", checked: value });
    return el("label", {}, el("span", {}, box, " ", label), hint);
  }
  const choice = (each, text) => el("option", { value: each, selected: each === value }, text);
  const field = (tag, attributes, ...held) => el("label", {}, label, el(tag, { name, ...attributes }, held), hint);
  if (option.name === "first_dealer") {
    return field(
      "select",
      {},
      choice("", "By chance"),
      players.map((_, seat) => choice(seat, `Player ${seat + 1}`)),
    );
  }
  if (choices)
    return field(
      "select",
      {},
      choices.map((each) => choice(each, each)),
    );
  return field("input", { type: "number", min, max, value });
}

export function readOptions(fields = $("options").querySelectorAll("[name]")) {
  const read = (field) => (field.type === "checkbox" ? field.checked : field.value ? Number(field.value) : null);
  return Object.fromEntries([...fields].map((field) => [field.name.slice(PREFIX.length), read(field)]));
}

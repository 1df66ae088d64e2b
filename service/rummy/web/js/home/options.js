// A variant's options as form fields. The service gives each one's type, range and default.

import { $, el } from "../common/dom.js";
import { inWords } from "../common/words.js";

const PREFIX = "options.";

/** A label and a hint for each option whose name or description is written for programmers. */
const WORDS = {
  turn_seconds: ["Seconds for each turn", "Leave it empty to play with no clock."],
  time_bank_seconds: [
    "Time bank, in seconds",
    "Each player's spare time for the whole game, used when a turn runs over.",
  ],
  on_misses: ["After three missed turns in a row", ""],
  card_points: ["What cards count", "Leave a card empty for its usual points."],
  decks: ["Decks", "Leave it empty for as many as the table needs."],
  rejoins: ["Rejoins", "How often each player may buy back in."],
  rejoin_seconds: ["Seconds to rejoin", "How long the next deal waits for an answer."],
  split: ["Allow a split", "The last two or three players may agree to share the pot."],
  rounds: ["Most rounds", "The game stops after this many."],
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

const CHOICES = { remove: "Out of the game", sit_out: "Out of that deal", skip: "Stay in the game" };
/** The keys of an option that is an object. The service takes 2 to 10 too, which no common house rule changes. */
const CARDS = { A: "Ace", J: "Jack", Q: "Queen", K: "King", wild: "Wild", JK: "Joker" };

/** `chosen` holds what the user has changed, by the name of its field. */
export function showOptions(options, chosen, players) {
  $("options").replaceChildren(...options.map((option) => fieldFor(option, chosen, players)));
}

function fieldFor(option, chosen, players) {
  const [label, description] = WORDS[option.name] ?? [inWords(option.name), option.description];
  const [name, hint] = [PREFIX + option.name, el("small", { class: "hint" }, description)];
  const value = chosen[name] ?? option.default;
  const range = { type: "number", min: option.minimum, max: option.maximum };
  if (option.type === "boolean") {
    return el("label", {}, el("span", {}, el("input", { name, type: "checkbox", checked: value }), " ", label), hint);
  }
  if (option.type === "object") {
    const cards = Object.entries(CARDS).map(([key, text]) =>
      el("label", {}, text, el("input", { ...range, name: `${name}.${key}`, value: chosen[`${name}.${key}`] })),
    );
    return el("fieldset", { class: "by-card" }, el("legend", {}, label), cards, hint);
  }
  const choices = choicesFor(option, players);
  if (!choices) return el("label", {}, label, el("input", { ...range, name, value }), hint);
  const picked = choices.some(([each]) => each === value) ? value : option.default;
  const items = choices.map(([each, text]) => el("option", { value: each, selected: each === picked }, text));
  return el("label", {}, label, el("select", { name }, items), hint);
}

function choicesFor({ name, choices, values }, players) {
  if (name === "first_dealer") return [["", "By chance"], ...players.map((_, seat) => [seat, `Player ${seat + 1}`])];
  return choices?.map((each) => [each, each]) ?? values?.map((each) => [each, CHOICES[each] ?? inWords(each)]);
}

export function readField({ type, checked, value }) {
  if (type === "checkbox") return checked;
  if (value === "") return null;
  return Number.isNaN(Number(value)) ? value : Number(value);
}

/** An empty field is left out, which asks for the default. */
export function readOptions() {
  const options = {};
  for (const field of $("options").querySelectorAll("[name]")) {
    const [[name, key], value] = [field.name.slice(PREFIX.length).split("."), readField(field)];
    if (value !== null) options[name] = key ? { ...options[name], [key]: value } : value;
  }
  return options;
}

// A line of the service's transcript, with its cards, times and numbers as people read them.

import { cardChip, cardsInWords } from "../common/cards.js";
import { utcOf } from "../common/times.js";
import { joined } from "../common/words.js";

const CARD = /\b(?:[A2-9TJQK][SHDC]|JK)\b/g;
const ROW = new RegExp(`(${CARD.source}(?: ${CARD.source})+|${CARD.source}(?= \\d+\\b))`);
// Only these name cards, and the only users' text in them is the players' ids.
const WITH_CARDS = [
  "hand_dealt",
  "round_dealt",
  "card_drawn",
  "card_discarded",
  "hand_declared",
  "player_knocked",
  "round_scored",
];
const WITH_TOTALS = ["round_scored", "ruling_made", "game_finished"];

const literally = (text) => text.replace(/[^\w\s]/g, "\\$&");

/** The line's `text`, and the `cards` that it names. A player called "JD" is not the jack of diamonds. */
export function sentenceOf(line, record) {
  // The transcript ends this line with the options under the API's names. The proof has them in words.
  if (line.type === "game_created") {
    return {
      text: `${line.text.slice(0, line.text.lastIndexOf(" Options: "))} Its options are under Proof.`,
      cards: [],
    };
  }
  const event = record.events[line.seq - 1];
  const text = event ? withMinusSigns(withPlainTimes(line.text, event), event, record.ids) : line.text;
  if (!WITH_CARDS.includes(line.type)) return { text, cards: [] };
  const cardLike = record.ids.filter((id) => id.match(CARD)).sort((one, other) => other.length - one.length);
  const parts = cardLike.length
    ? text.split(new RegExp(`(?<!draws |takes |discards )(${cardLike.map(literally).join("|")})`))
    : [text];
  const isId = (index) => index % 2 === 1;
  return {
    text: parts.map((part, index) => (isId(index) ? part : spelt(part))),
    cards: parts.flatMap((part, index) => (isId(index) ? [] : (part.match(CARD) ?? []))),
  };
}

/** Shortens the event's own times, and leaves out the date of one that falls on the event's day. */
function withPlainTimes(text, event) {
  const { turn, deadline, ready_by: readyBy, outage } = event.data;
  const times = [turn?.deadline, deadline, readyBy, outage?.since, outage?.until].filter(Boolean);
  const plain = (time) => (time.startsWith(event.at.slice(0, 10)) ? utcOf(time).slice(11) : utcOf(time));
  return times.reduce((said, time) => said.replaceAll(time, plain(time)), text);
}

/** Writes negative numbers as the rest of the page does. A hyphen in an id or in a ruling's reason stays. */
function withMinusSigns(text, { type, data }, ids) {
  if (!WITH_TOTALS.includes(type)) return text;
  const written = [data.reason, ...ids].filter((each) => each?.includes("-")).map(literally);
  const pattern = new RegExp([...written, "(?<= )(-)(?=\\d)"].join("|"), "g");
  return text.replace(pattern, (found, hyphen) => (hyphen ? "−" : found));
}

/** A whole hand in words would fill the list, so a row of cards is drawn, as is each card of a sum. */
function spelt(text) {
  return text.split(ROW).map((part, index) => {
    if (index % 2 === 0) return cardsInWords(part).replaceAll(". the ", ". The ");
    return joined(part.split(" ").map(cardChip), " ");
  });
}

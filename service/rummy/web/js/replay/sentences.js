// A line of the service's transcript, with its cards in words.

import { cardsInWords } from "../common/cards.js";

const CARD = /\b(?:[A2-9TJQK][SHDC]|JK)\b/g;
// Only these name cards, and the only users' text in them is the players' ids.
const WITH_CARDS = ["hand_dealt", "round_dealt", "card_drawn", "card_discarded", "hand_declared", "round_scored"];

const literally = (text) => text.replace(/[^\w\s]/g, "\\$&");

/** The line's `text`, and the `cards` that it names. A player called "JD" is not the jack of diamonds. */
export function sentenceOf({ seq, type, text }, record) {
  if (!WITH_CARDS.includes(type)) return { text, cards: [] };
  const ids = record.playersAt(seq).map(({ id }) => id);
  const cardLike = ids.filter((id) => id.match(CARD)).sort((one, other) => other.length - one.length);
  const parts = cardLike.length ? text.split(new RegExp(`(?<!draws |takes |discards )(${cardLike.map(literally).join("|")})`)) : [text];
  const isId = (index) => index % 2 === 1;
  return {
    text: parts.map((part, index) => (isId(index) ? part : spelt(part))).join(""),
    cards: parts.flatMap((part, index) => (isId(index) ? [] : (part.match(CARD) ?? []))),
  };
}

/** In a round's working, "TH 10" is a card and its points. */
const spelt = (text) =>
  cardsInWords(text.replace(new RegExp(`(${CARD.source}) (\\d+)\\b`, "g"), "$1 ($2)")).replaceAll(". the ", ". The ");

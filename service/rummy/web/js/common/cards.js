// Drawing cards. Suits are drawn as shapes, so they need neither colour nor any font.

import { classes, el, svg } from "./dom.js";

const RANKS = "A23456789TJQK";
const JOKER = "JK";
const RANK_NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const SUIT_NAMES = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
const CARD_LIST = /\b(?:[A2-9TJQK][SHDC]|JK)(?: (?:[A2-9TJQK][SHDC]|JK))*\b/g;
const AND = new Intl.ListFormat("en-GB");
const SHAPES = {
  S: "M10 0C7 5 1 8 1 12.3c0 4 5 5.2 8 1.9C8.8 17 8 18.6 6.5 20h7c-1.5-1.4-2.3-3-2.5-5.8 3 3.3 8 2.1 8-1.9C19 8 13 5 10 0z",
  H: "M10 19.5C7 14.5.5 11 .5 6 .5.5 8-.8 10 5c2-5.8 9.5-4.5 9.5 1 0 5-6.5 8.5-9.5 13.5z",
  D: "M10 0q3.3 5.6 8 10-4.7 4.4-8 10-3.3-5.6-8-10 4.7-4.4 8-10z",
  C: "M7.6 8.3a4.4 4.4 0 1 1 4.8 0 4.4 4.4 0 1 1-1.5 5.4c.2 3 1 4.8 2.6 6.3h-7c1.6-1.5 2.4-3.3 2.6-6.3a4.4 4.4 0 1 1-1.5-5.4z",
  star: "m10 .5 2.7 6.5 7 .6-5.3 4.6 1.6 6.9-6-3.7-6 3.7 1.6-6.9L.3 7.6l7-.6z",
  crown: "M1 5l4.5 5L10 2l4.5 8L19 5l-2 10H3zM3 16.5h14V19H3z",
};

export const rankName = (rank) => RANK_NAMES[rank] ?? rank;

export const rankSign = (rank) => (rank === "T" ? "10" : rank);

export const cardName = (card) => (card === JOKER ? "joker" : `${rankName(card[0])} of ${SUIT_NAMES[card[1]]}`);

/** One of the service's sentences, with each card spelt out. Not for users' text, where "AS" is no card. */
export const cardsInWords = (sentence) =>
  sentence
    .replace(CARD_LIST, (list) => AND.format(list.split(" ").map((card) => `the ${cardName(card)}`)))
    .replace(/^the /, "The ");

const shape = (name, role) =>
  svg("svg", { class: role, viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: SHAPES[name] }));

/** A card face up. `wilds` is the round's, from the service. With `button`, its attributes, it can be pressed. */
export function cardFace(card, wilds, button = null) {
  const joker = card === JOKER;
  const wild = wilds.includes(joker ? "joker" : card[0]);
  const court = !joker && "JQK".includes(card[0]);
  const attributes = {
    class: classes("card", joker ? "joker" : SUIT_NAMES[card[1]], wild && "wild", court && "court"),
    "data-card": card,
    "aria-label": cardName(card) + (wild ? ", wild" : ""),
    ...(button ? { type: "button", ...button } : { role: "img" }),
  };
  const corner = joker
    ? el("span", { class: "rank" }, "JOKER")
    : [el("span", { class: "rank" }, rankSign(card[0])), shape(card[1], "suit"), wild && shape("star", "mark")];
  const picture = joker ? "star" : court ? "crown" : card[1];
  return el(button ? "button" : "span", attributes, corner, shape(picture, "pip"));
}

/** A card small enough to stand in a line of text. */
export function cardChip(card) {
  const joker = card === JOKER;
  return el(
    "span",
    { class: classes("chip", joker ? "joker" : SUIT_NAMES[card[1]]), role: "img", "aria-label": cardName(card) },
    joker ? "Joker" : [rankSign(card[0]), shape(card[1], "suit")],
  );
}

export const cardBack = () => el("span", { class: "card back", "aria-hidden": "true" });

export function cardRow(cards, wilds) {
  const faces = cards.map((card) => cardFace(card, wilds));
  return el("span", { class: "cards" }, faces);
}

const place = (card) => (card === JOKER ? [99, 99] : ["SHCD".indexOf(card[1]), RANKS.indexOf(card[0])]);

export function bySuit(one, other) {
  const [a, b] = [place(one), place(other)];
  return a[0] - b[0] || a[1] - b[1];
}

export const byRank = (one, other) => place(one)[1] - place(other)[1] || bySuit(one, other);

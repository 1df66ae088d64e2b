// What players tend to dispute: the verdict on a declaration, and a move that was refused.

import { cardName, cardsInWords } from "../common/cards.js";
import { $, el, show } from "../common/dom.js";
import { meldsOf, reasonsOf } from "../common/melds.js";
import { count, inWords, nameOf, timeOf } from "../common/words.js";
import { whyMissing } from "./missing.js";
import { eventLink, fillTab } from "./tabs.js";

const MOVES = {
  draw_stock: "Drawing from the stock",
  draw_discard: "Taking the discard",
  discard: "Discarding",
  declare: "Declaring",
  knock: "Knocking",
  drop: "Dropping",
  leave: "Leaving",
  pass: "Passing",
  ready: "Saying they were ready",
  reveal: "Revealing their part of the shuffle",
  rejoin: "Rejoining",
  offer_split: "Offering a split",
};
const REFUSALS = {
  not_your_turn: "Not their turn",
  stale_turn: "Meant for another turn",
  wrong_phase: "Not allowed then",
  game_over: "The game had ended",
  game_paused: "The game was paused",
  card_not_in_hand: "Not their card",
  invalid_request: "Could not be read",
  invalid_declaration: "Not a winning hand",
  invalid_knock: "Could not knock",
  discard_not_allowed: "Could not be thrown",
  discard_not_available: "Could not be taken",
  drop_not_allowed: "Could not drop",
  move_not_offered: "Not in this game",
  idempotency_key_reused: "Mixed up with another move",
};

const GOING_OUT = {
  declare: { title: "Declarations", none: "Nobody has declared.", done: "won" },
  knock: { title: "Knocks", none: "Nobody has knocked.", done: "knocked" },
};

/** The words for how a player ends a round in this game. */
export const goingOutIn = ({ options }) => GOING_OUT["knock_limit" in options ? "knock" : "declare"];

const place = ({ seq, version }, goTo) => (seq ? eventLink(seq, goTo) : ["after ", eventLink(version, goTo)]);

export function showDeclarations(record, account, goTo) {
  const { title, none, done } = goingOutIn(record.view);
  const entries = (account.declarations ?? []).map((declaration) => {
    const { player, round, card, verdict, melds, reasons, at, wilds } = declaration;
    const badge = el("span", { class: `badge ${verdict === "valid" ? "good" : "bad"}` }, inWords(verdict));
    const thrown = card && ` · ${verdict === "refused" ? "tried to throw" : "threw"} the ${cardName(card)}`;
    return el(
      "article",
      { class: "entry", "data-round": round },
      el("h3", {}, nameOf({ id: player }), badge),
      el("p", { class: "hint" }, `Round ${round} · `, timeOf(at), " UTC · ", place(declaration, goTo), thrown),
      melds ? meldsOf(declaration, wilds) : el("p", {}, "These cards are hidden in this view."),
      reasons?.length > 0 && reasonsOf(reasons, melds ?? []),
      verdict !== "valid" && secondLook(declaration, done),
    );
  });
  const whenEmpty = account.declarations ? none : whyMissing(record, account, title.toLowerCase());
  show($("declarations").firstElementChild, title);
  fillTab("declarations", entries, whenEmpty);
}

function secondLook({ could_have_won: couldHaveWon, best, wilds }, done) {
  if (!best) return null;
  const finding = couldHaveWon
    ? `These cards could have ${done}`
    : `These cards could not have ${done}. At best they leave ${count(best.points, "point")}`;
  const discard = best.discard ? `throwing the ${cardName(best.discard)}` : "with no discard";
  return [el("p", {}, el("strong", {}, `${finding}, ${discard}:`)), meldsOf(best, wilds)];
}

export function showAttempts(record, account, goTo) {
  const entries = (account.attempts ?? []).map((attempt) => {
    const { player, round, code, type, move, detail, at, deadline } = attempt;
    // The words of an unreadable move quote what was sent, which is the user's text.
    const inFull = code === "invalid_request" ? (text) => text : cardsInWords;
    const tried = [
      type ? (MOVES[type] ?? inWords(type)) : "An unreadable move",
      move?.card && `: ${inFull(` ${move.card}`)}`,
    ];
    const why = deadline ? "Too late" : (REFUSALS[code] ?? inWords(code));
    return el(
      "article",
      { class: "entry", "data-round": round },
      el("h3", {}, nameOf({ id: player }), el("span", { class: "badge bad" }, why)),
      el("p", { class: "hint" }, tried, " · ", timeOf(at), " UTC · ", place(attempt, goTo)),
      deadline ? latenessOf(attempt) : detail && el("p", {}, "They were told: ", el("q", {}, inFull(detail))),
    );
  });
  fillTab("attempts", entries, whyNoAttempts(record, account));
}

function latenessOf({ late_ms: late, deadline }) {
  const after = el("strong", {}, `${(late / 1000).toFixed(3)} s after the deadline`);
  return el("p", {}, "It came ", after, " of ", timeOf(deadline), " UTC.");
}

function whyNoAttempts(record, account) {
  if (account.withheld) return whyMissing(record, account, "refused moves");
  if (!account.attempts) return "Refused moves are not shown in this view.";
  // In a live game a seat's token is given only that seat's refused moves.
  const seat = account.seat ?? (record.live ? record.caller.seat : null);
  return seat === null
    ? "No move was refused."
    : ["No move by ", el("bdi", {}, record.holdersOf(seat)), " was refused."];
}

// What players tend to dispute: the verdict on a declaration, and a move that was refused.

import { cardName, cardsInWords } from "../common/cards.js";
import { el } from "../common/dom.js";
import { meldsOf, reasonsOf } from "../common/melds.js";
import { secondsBetween } from "../common/times.js";
import { count, inWords, nameOf, timeOf } from "../common/words.js";
import { whyMissing } from "./missing.js";
import { eventLink, fillTab } from "./tabs.js";

const OUT_OF_TURN = ["stale_turn", "not_your_turn"];

const place = ({ seq, version }, goTo) => (seq ? eventLink(seq, goTo) : ["after ", eventLink(version, goTo)]);

const dealBefore = (version, events) => events.findLast(({ seq, type }) => seq <= version && type === "round_dealt");

export function showDeclarations(record, account, goTo) {
  const entries = (account.declarations ?? []).map((declaration) => {
    const { seat, round, version, card, verdict, melds, reasons, at } = declaration;
    const wildRank = dealBefore(version, record.events)?.data.wild_rank;
    const badge = el("span", { class: `badge ${verdict === "valid" ? "good" : "bad"}` }, inWords(verdict));
    const thrown = card && ` · ${verdict === "refused" ? "tried to throw" : "threw"} the ${cardName(card)}`;
    return el(
      "article",
      { class: "entry", "data-round": round },
      el("h3", {}, nameOf(record.playersAt(version)[seat]), badge),
      el("p", { class: "hint" }, `Round ${round} · `, timeOf(at), " UTC · ", place(declaration, goTo), thrown),
      melds ? meldsOf(declaration, wildRank) : el("p", {}, "These cards are hidden in this view."),
      reasons?.length > 0 && reasonsOf(reasons),
      verdict !== "valid" && secondLook(declaration, wildRank),
    );
  });
  const whenEmpty = account.declarations ? "Nobody has declared." : whyMissing(record, account, "declarations");
  fillTab("declarations", entries, whenEmpty);
}

function secondLook({ could_have_won: couldHaveWon, best }, wildRank) {
  if (!best) return null;
  const finding = couldHaveWon
    ? "These cards could have won"
    : `These cards could not have won. At best they leave ${count(best.points, "point")}`;
  return [
    el("p", {}, el("strong", {}, `${finding}, throwing the ${cardName(best.discard)}:`)),
    meldsOf(best, wildRank),
  ];
}

export function showAttempts(record, account, goTo) {
  const entries = (account.attempts ?? []).map((attempt) => {
    const { seat, code, type, version, move, detail, at } = attempt;
    // The words of an unreadable move quote what was sent, which is the user's text.
    const inFull = code === "invalid_request" ? (text) => text : cardsInWords;
    const tried = [type ? inWords(type) : "An unreadable move", move?.card && `: ${inFull(` ${move.card}`)}`];
    const miss = missBefore(attempt, record.events);
    return el(
      "article",
      { class: "entry", "data-round": dealBefore(version, record.events)?.data.round ?? "" },
      el("h3", {}, nameOf(record.playersAt(version)[seat]), el("span", { class: "badge bad" }, inWords(code))),
      el("p", { class: "hint" }, tried, " · ", timeOf(at), " UTC · ", place(attempt, goTo)),
      miss && latenessOf(at, miss, goTo),
      detail && !(miss && OUT_OF_TURN.includes(code)) && el("p", {}, inFull(detail)),
    );
  });
  const none = account.attempts ? "No move was refused." : "Refused moves are not shown to this credential.";
  fillTab("attempts", entries, account.withheld ? whyMissing(record, account, "refused moves") : none);
}

/** The seat's miss, if it had made no move since. It is read from the log, as a key gets no `detail` in a live round. */
function missBefore({ seat, version }, events) {
  const isOwn = ({ type, actor, data }) => data.seat === seat && (actor === "player" || type === "turn_missed");
  const latest = events.findLast((event) => event.seq <= version && isOwn(event));
  return latest?.type === "turn_missed" ? latest : null;
}

function latenessOf(at, { seq, data: { deadline } }, goTo) {
  const late = el("strong", {}, `${secondsBetween(deadline, at).toFixed(3)} s after the deadline`);
  return el(
    "p",
    {},
    "It came ",
    late,
    " of ",
    timeOf(deadline),
    " UTC, which was missed at ",
    eventLink(seq, goTo),
    ".",
  );
}

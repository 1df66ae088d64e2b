// What players tend to dispute: the verdict on a declaration, and a move that was refused.

import { cardName } from "../common/cards.js";
import { el } from "../common/dom.js";
import { meldsOf, reasonsOf } from "../common/melds.js";
import { count, inWords, nameOf, timeOf } from "../common/words.js";
import { eventLink, fillTab } from "./tabs.js";

const place = ({ seq, version }, goTo) => (seq ? eventLink(seq, goTo) : ["after ", eventLink(version, goTo)]);

export function showDeclarations({ view, events, declarations }, goTo) {
  const deals = events.filter(({ type }) => type === "round_dealt");
  const entries = (declarations ?? []).map((declaration) => {
    const { seat, round, card, verdict, melds, reasons, at } = declaration;
    const wildRank = deals[round - 1]?.data.wild_rank;
    const badge = el("span", { class: `badge ${verdict === "valid" ? "good" : "bad"}` }, inWords(verdict));
    return el(
      "article",
      { class: "entry" },
      el("h3", {}, nameOf(view.players[seat]), badge),
      el(
        "p",
        { class: "hint" },
        `Round ${round} · `,
        timeOf(at),
        " · ",
        place(declaration, goTo),
        card && ` · threw the ${cardName(card)}`,
      ),
      melds ? meldsOf(declaration, wildRank) : el("p", {}, "These cards are hidden from you."),
      reasons?.length > 0 && reasonsOf(reasons),
      verdict !== "valid" && secondLook(declaration, wildRank),
    );
  });
  fillTab("declarations", entries, declarations ? "Nobody has declared." : "A damaged log shows no declarations.");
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

export function showAttempts({ view, attempts }, goTo) {
  const entries = (attempts ?? []).map((attempt) => {
    const { seat, code, type, move, detail, at } = attempt;
    const tried = [type ? inWords(type) : "An unreadable move", move?.card && ` ${move.card}`];
    return el(
      "article",
      { class: "entry" },
      el("h3", {}, nameOf(view.players[seat]), el("span", { class: "badge bad" }, inWords(code))),
      el("p", { class: "hint" }, tried, " · ", timeOf(at), " · ", place(attempt, goTo)),
      detail && el("p", {}, detail),
    );
  });
  fillTab("attempts", entries, attempts ? "No move was refused." : "Refused moves are not shown to this credential.");
}

// The felt: who sits there, and the piles between them.

import { bySuit, cardBack, cardFace, cardName, cardRow, rankName, rankSign } from "./cards.js";
import { classes, el } from "./dom.js";
import { count, figure, inWords, nameOf, stateOf } from "./words.js";

export const tag = (text, kind) => el("span", { class: classes("tag", kind) }, text);

/**
 * Draws one seat. With `open`, as in a replay, it has its number, and its cards: face up where the view has them.
 * `void` says that the game has since been voided. `marks` are extra tags, and `more` goes below them.
 */
export function seatOf(
  view,
  player,
  { open = false, void: isVoid = false, you = null, marks = null, more = null } = {},
) {
  const onTurn = view.turn?.seat === player.seat;
  const tags = [
    player.seat === you && tag("You"),
    onTurn && tag("▶ Turn", "turn"),
    view.winners.includes(player.seat) &&
      (isVoid || view.result?.status === "void" ? tag("Void", "bad") : tag("★ Winner", "turn")),
    view.status === "waiting" && !view.round && tag(player.ready ? "Ready" : "Not ready"),
    player.state !== "playing" && tag(stateOf(player), ["declared", "knocked"].includes(player.state) ? "good" : "bad"),
    view.status === "waiting" && view.round && view.waiting_on.includes(player.seat) && tag("May rejoin", "turn"),
    player.offered_split && !view.result && tag("Would split", "good"),
    player.misses > 0 && tag(`Missed ${player.misses}`, "bad"),
    view.round?.dealer === player.seat && tag("Dealer"),
    marks,
  ];
  const about = [
    player.bot && `${inWords(player.bot)} bot`,
    open && `Seat ${player.seat}`,
    view.options.time_bank_seconds > 0 && `Time bank ${Math.ceil(player.time_bank_ms / 1000)} s`,
    player.entries > 1 && count(player.entries - 1, "rejoin"),
  ];
  return el(
    "li",
    { class: classes("seat", onTurn && "on-turn"), "data-seat": player.seat, "aria-current": onTurn && "true" },
    el(
      "div",
      { class: "who" },
      el("strong", { title: player.id }, nameOf(player)),
      el("span", { class: "total" }, el("span", { class: "unseen" }, "Total "), figure(player.total)),
      el("small", {}, about.filter(Boolean).join(" · ")),
      el("span", { class: "tags" }, tags),
    ),
    more,
    open && handOf(player, view.round?.wilds ?? []),
  );
}

function handOf({ hand, hand_count: size }, wilds) {
  if (hand) return cardRow([...hand].sort(bySuit), wilds);
  const backs = Array.from({ length: size }, cardBack);
  return el("span", { class: "cards", role: "img", "aria-label": count(size, "hidden card") }, backs);
}

/** `buttons` holds attributes for the `stock` and the `discards`, if they can be pressed. */
export function pilesOf({ round }, buttons = {}) {
  if (!round) return el("p", {}, "No cards are on the table yet.");
  const { wild_rank: wildRank, wilds, cut_card: cut } = round;
  const top = round.discards.at(-1);
  const gap = () => el("span", { class: "card gap" });
  const stock = pile(round.stock_count ? cardBack() : gap(), `Stock · ${round.stock_count}`, {
    "aria-label": `Stock, ${count(round.stock_count, "card")}`,
    ...buttons.stock,
  });
  const discards = pile(top ? cardFace(top, wilds) : gap(), "Discards", {
    "aria-label": `Discards, ${top ? `${cardName(top)} on top` : "empty"}`,
    ...buttons.discards,
  });
  const wild =
    wildRank &&
    pile(
      cut ? cardFace(cut, wilds) : el("span", { class: "card sign" }, rankSign(wildRank)),
      `★ ${rankSign(wildRank)} is wild`,
      {
        "aria-label": `Every ${rankName(wildRank)} is wild${cut ? `. The cut card is the ${cardName(cut)}` : ""}`,
      },
    );
  return [stock, discards, wild];
}

function pile(card, label, attributes) {
  const [name, kind] = attributes.onclick ? ["button", { type: "button" }] : ["div", { role: "img" }];
  return el(name, { class: "pile", ...kind, ...attributes }, card, el("span", {}, label));
}

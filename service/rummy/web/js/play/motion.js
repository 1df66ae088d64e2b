// Cards that are seen to move, unless the player has asked their system for less motion.

import { cardBack, cardFace } from "../common/cards.js";
import { $ } from "../common/dom.js";
import { handCards } from "./hand-view.js";

const FLIGHT = { duration: 380, easing: "ease-in-out" };
const SLIDE = { duration: 220, easing: "ease-out" };
/** More events than this at once are a catching up, and not something to watch. */
const MOST_EVENTS = 12;

const still = matchMedia("(prefers-reduced-motion: reduce)");
const boxOf = (node) => node?.getBoundingClientRect();
const pileBox = (pile) => boxOf($("piles").querySelectorAll(".card")[pile === "stock" ? 0 : 1]);
const seatBox = (seat) => boxOf($("seats").children[seat]);

/** A copy of a card that lies over the page, in `box`. */
export function floatingCopy(card, box) {
  const copy = card.cloneNode(true);
  copy.classList.add("floating");
  copy.inert = true;
  copy.style.cssText = `--card: ${box.width}px; left: ${box.left}px; top: ${box.top}px`;
  document.body.append(copy);
  return copy;
}

/** Calls `redraw`, and moves each card from where it was to where it now is. */
export function withMotion(view, events, redraw) {
  if (still.matches || document.hidden || events.length > MOST_EVENTS) return redraw();
  const before = new Map(handCards().map((card) => [card.dataset.held, { place: placeOf(card), box: boxOf(card) }]));
  redraw();
  const drawn = events.find(({ type, data }) => type === "card_drawn" && data.seat === view.you);
  for (const card of handCards()) {
    slide(card, before.get(card.dataset.held), drawn?.data.from ?? "stock");
    before.delete(card.dataset.held);
  }
  const [thrownFrom] = before.values();
  events
    .filter(({ type, data }) => (type === "card_drawn" ? data.seat !== view.you : data.card))
    .forEach(({ type, data }, order) => {
      const card = data.card ? cardFace(data.card, view.round.wilds) : cardBack();
      const from = data.seat === view.you && thrownFrom ? thrownFrom.box : seatBox(data.seat);
      if (type === "card_drawn") fly(card, pileBox(data.from), seatBox(data.seat), order);
      else fly(card, from, pileBox("discard"), order);
    });
}

/** Where the layout puts a card, whatever is lifting or moving it. */
function placeOf(card) {
  const group = boxOf(card.offsetParent);
  return { left: group.left + card.offsetLeft, top: group.top + card.offsetTop };
}

function slide(card, was, pile) {
  const [from, to] = [was?.place ?? pileBox(pile), placeOf(card)];
  const [across, down] = [from.left - to.left, from.top - to.top];
  if (!across && !down) return;
  card.animate({ transform: [`translate(${across}px, ${down}px)`, "none"] }, was ? SLIDE : FLIGHT);
}

function fly(card, from, to, order) {
  const { width, height } = pileBox("stock");
  const corner = (box) => ({ left: box.left + (box.width - width) / 2, top: box.top + (box.height - height) / 2 });
  const [start, end] = [corner(from), corner(to)];
  const copy = floatingCopy(card, { ...start, width });
  const path = { translate: ["0 0", `${end.left - start.left}px ${end.top - start.top}px`], opacity: [1, 1] };
  copy.style.opacity = 0;
  copy.animate(path, { ...FLIGHT, delay: order * FLIGHT.duration }).onfinish = () => copy.remove();
}

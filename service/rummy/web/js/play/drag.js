// Dragging cards, by mouse or by finger: within the hand, to a new group, or to the discards.

import { $ } from "../common/dom.js";
import { floatingCopy } from "./motion.js";

/** A finger wobbles by less than this many pixels in a tap. */
const WOBBLE = 10;

export function allowDragging(hand, discard) {
  let drag = null;
  const heldIn = (card) => hand.held.find(({ id }) => String(id) === card?.dataset.held);

  $("hand").onpointerdown = (event) => {
    const card = event.target.closest(".card");
    if (!card || !event.isPrimary || event.button) return;
    drag = { card, held: heldIn(card), x: event.clientX, y: event.clientY, copy: null };
  };

  addEventListener("pointermove", (event) => {
    if (!drag || !event.isPrimary) return;
    const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
    if (!drag.copy) {
      if (Math.hypot(across, down) < WOBBLE) return;
      drag.copy = floatingCopy(drag.card, drag.card.getBoundingClientRect());
      if (!hand.selected.has(drag.held)) hand.select(drag.held);
      document.body.classList.add("dragging");
    }
    drag.copy.style.translate = `${across}px ${down}px`;
  });

  const end = (event) => {
    if (!drag || !event.isPrimary) return;
    const { copy, held } = drag;
    drag = null;
    if (!copy) return;
    copy.remove();
    document.body.classList.remove("dragging");
    if (event.type === "pointerup" && hand.selected.has(held)) drop(held, event);
    // A mouse that is let go over the card that it picked up also clicks it.
    const swallow = (click) => click.stopPropagation();
    addEventListener("click", swallow, true);
    setTimeout(() => removeEventListener("click", swallow, true));
  };
  addEventListener("pointerup", end);
  addEventListener("pointercancel", end);

  function drop(held, { clientX: x, clientY: y }) {
    const under = document.elementFromPoint(x, y);
    const group = hand.groups[under?.closest("[data-group]")?.dataset.group];
    if (under?.closest("#discards")) {
      hand.select(held);
      discard();
    } else if (group) {
      const card = under.closest(".card");
      const box = card?.getBoundingClientRect();
      // Only the last card of a group shows its right half, and a card that is dropped there goes after it.
      hand.moveSelected(group, card && x < box.left + box.width / 2 ? heldIn(card) : null);
    } else if (under?.closest("#hand")) hand.moveSelected();
  }
}

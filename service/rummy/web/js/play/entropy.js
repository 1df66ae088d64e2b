// The player's part in the shuffle. Sealed entropy is kept in this browser, and revealed when everyone is ready.

import { Problem, randomHex } from "../common/api.js";
import { reporting } from "../common/notice.js";
import { forget, recall, remember } from "./memory.js";

let isRevealing = false;

const nameFor = (commitment) => `entropy:${commitment}`;
const sealedFor = (view) => recall(nameFor(view.players[view.you].commitment));

export async function readyMove(view, words) {
  const entropy = `${words} ${randomHex()}`.trim();
  if (!view.options.sealed_entropy) return { type: "ready", entropy };
  if (!crypto.subtle) throw new Problem(400, "A browser can seal its part of the shuffle only over HTTPS.");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(entropy)));
  const commitment = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  remember(nameFor(commitment), entropy);
  return { type: "ready", commitment };
}

export const cannotReveal = (view) => view.legal_moves.includes("reveal") && !isRevealing && !sealedFor(view);

/** The signed head from just before the reveal. It shows that the seed was fixed before the entropy was known. */
export const receiptFor = (view) => recall(`receipt:${view.id}:${view.you}`);

export const revealWhenDue = reporting(async (game) => {
  const { view } = game;
  if (isRevealing || !view.legal_moves.includes("reveal") || !sealedFor(view)) return;
  isRevealing = true;
  remember(`receipt:${view.id}:${view.you}`, view.head);
  try {
    await game.move({ type: "reveal", entropy: sealedFor(view) });
    forget(nameFor(view.players[view.you].commitment));
  } finally {
    isRevealing = false;
  }
});

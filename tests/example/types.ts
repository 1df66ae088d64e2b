// Compiled and never run: each marked line must fail to compile.
import type { components, webhooks } from "./rummy.js";

type Move = components["schemas"]["Move"];
type Ruling = components["schemas"]["NewRuling"];
declare const canDeclare: boolean;

export const moves: Move[] = [
  { type: "draw_stock", expected_turn: 1 },
  { type: canDeclare ? "declare" : "discard", card: "TH" },
  // @ts-expect-error
  { type: "discard" },
  // @ts-expect-error
  { type: "discard", card: null },
  // @ts-expect-error
  { type: "drop", card: "TH" },
];

export const rulings: Ruling[] = [
  { kind: "note", reason: "Lag." },
  { kind: "adjust", reason: "Lag.", seat: 0, amount: 5 },
  { kind: "substitute", reason: "Away.", seat: 0, player: { id: "cy" } },
  // @ts-expect-error
  { kind: "substitute", reason: "Away.", seat: 0 },
  // @ts-expect-error
  { kind: "adjust", reason: "Lag.", seat: 0 },
];

type Finished = webhooks["game_finished"]["post"]["requestBody"]["content"]["application/json"];
export const nets = (message: Finished): number[] => message.data.result.standings.map((each) => each.net);

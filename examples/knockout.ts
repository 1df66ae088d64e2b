// A knock-out of eight players at Points Rummy. Each plays over one socket, and a wallet is settled from the results.
import { randomUUID } from "node:crypto";
import createClient from "openapi-fetch";
import WebSocket from "ws"; // A browser has its own.
import type { components, paths } from "./rummy.js";

type Schemas = components["schemas"];
type View = Schemas["View"];
type Result = Schemas["Result"];

const { RUMMY_URL: url = "http://127.0.0.1:8000", RUMMY_API_KEY: key = "" } = process.env;
const api = createClient<paths>({ baseUrl: url });
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const as = (credential: string) => ({ Authorization: `Bearer ${credential}` });

// The player's side, which holds only a seat token.

async function chooseMove(view: View, token: string): Promise<Schemas["Move"]> {
  const expected_turn = view.turn!.number;
  if (view.legal_moves.includes("draw_stock")) return { type: "draw_stock", expected_turn };
  const hand = { variant: view.variant, wild_rank: view.round!.wild_rank, cards: view.players[view.you!].hand };
  const best = await api.POST("/v1/hands/evaluate", { body: { ...hand, discard: true }, headers: as(token) });
  if (best.error) throw new Error(best.error.detail);
  return { type: best.data.can_declare ? "declare" : "discard", card: best.data.discard!, expected_turn };
}

function play(game: string, token: string): Promise<Result> {
  return new Promise((resolve, reject) => {
    let socket: WebSocket;
    let view: View | undefined;
    let unanswered: Schemas["MoveFrame"] | undefined;
    let isMoving = false;
    let movesMade = 0;
    let failures = 0;

    function connect() {
      // The token goes in a subprotocol, since proxies write URLs to their logs.
      socket = new WebSocket(`${url.replace("http", "ws")}/v1/games/${game}/socket`, ["rummy", `bearer.${token}`]);
      socket.onopen = send;
      socket.onmessage = ({ data }) => receive(JSON.parse(String(data))).catch(reject);
      socket.onerror = () => {}; // A close follows.
      socket.onclose = ({ code, reason }) => {
        if (view?.result) return;
        if (code >= 4000 || ++failures > 8) return reject(new Error(`The socket closed: ${code} ${reason}`));
        setTimeout(connect, 100 * 2 ** failures);
      };
    }

    // Its idempotency key makes it safe to send a move again, whether or not the first one arrived.
    function send() {
      if (unanswered && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(unanswered));
    }

    async function receive(frame: Schemas["UpdateFrame"] | Schemas["ReplyFrame"]) {
      failures = 0;
      if (frame.type === "reply") {
        if (frame.id !== unanswered?.id) return;
        if (frame.status === 429 || frame.status >= 500) return void setTimeout(send, 1000);
        if ("code" in frame.body && frame.status !== 409) throw new Error(frame.body.detail);
        [unanswered, isMoving] = [undefined, false];
      }
      const latest = frame.type === "update" ? frame.view : frame.body;
      if ("version" in latest && latest.version >= (view?.version ?? 0)) view = latest;

      if (view?.result) {
        socket.close();
        resolve(view.result);
      } else if (view?.turn?.seat === view?.you && view && !view.paused && !isMoving) {
        isMoving = true;
        const id = randomUUID();
        unanswered = { id, idempotency_key: id, move: await chooseMove(view, token) };
        send();
        if (++movesMade === 1) socket.terminate(); // To show a reconnect, lose the first move's reply.
      }
    }

    connect();
  });
}

// The app's side, which holds the key.

const [POINT, STAKE] = [10, 500]; // in cents
const settled = new Map<string, Result>();

/** Keeps a game's latest result. A real wallet also follows the ledger for late rulings: see docs/settle.md. */
function settle(game: string, result: Result) {
  if (!result.stacked && result.revision > (settled.get(game)?.revision ?? 0)) settled.set(game, result);
}

/** What each seat gains or loses, in whole cents that add up to 0. */
function amounts({ settle_by, standings }: Result): number[] {
  if (settle_by === "net") return standings.map((each) => POINT * each.net);
  let pot = STAKE * sum(standings.map((each) => each.entries));
  let shares = sum(standings.map((each) => each.shares));
  return standings.map((each) => {
    const prize = each.shares && Math.floor((pot * each.shares) / shares);
    [pot, shares] = [pot - prize, shares - each.shares];
    return prize - STAKE * each.entries;
  });
}

function balanceOf(player: string): number {
  const isTheirs = (each: Result["standings"][number]) => each.id === player && (!each.bot || each.stand_in);
  const theirs = (result: Result) => amounts(result).filter((_, seat) => isTheirs(result.standings[seat]));
  return sum([...settled.values()].flatMap(theirs));
}

async function playMatch(ids: string[], reference: string): Promise<string> {
  const { data: game, error } = await api.POST("/v1/games", {
    body: { variant: "points", players: ids.map((id) => ({ id })), reference },
    params: { header: { "Idempotency-Key": randomUUID() } }, // To retry after a timeout, send the same one.
    headers: as(key),
  });
  if (error) throw new Error(error.detail);
  await Promise.all(game.tokens!.seats.map((token) => play(game.id, token!)));

  // Money follows what the service tells the app, never what a player's device reports.
  const ended = await api.GET("/v1/games/{id}", { params: { path: { id: game.id } }, headers: as(key) });
  if (ended.error) throw new Error(ended.error.detail);
  const result = ended.data.result!;
  settle(game.id, result);
  const winner = result.standings.find((each) => each.place === 1);
  if (!winner) throw new Error(`The game ${game.id} is ${result.status}.`);
  console.log(`${ids.join(" v ")}: ${winner.id} wins ${amounts(result)[winner.seat]}`);
  return winner.id;
}

const entrants = ["asha", "bo", "cy", "dev", "eli", "fay", "gus", "hana"];
const cup = `cup-${randomUUID()}`;
let left = entrants;
while (left.length > 1) {
  const pairs = left.flatMap((id, place) => (place % 2 ? [[left[place - 1], id]] : []));
  left = await Promise.all(pairs.map((pair) => playMatch(pair, `${cup}/${pair.join("-")}`)));
}
console.log(`Champion: ${left[0]}`);
for (const id of entrants) console.log(`Balance of ${id}: ${balanceOf(id)}`);

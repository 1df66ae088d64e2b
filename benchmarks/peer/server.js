// The least that rummy needs of boardgame.io: two hidden hands of 13 cards, a draw and a discard.
// node server.js PORT [URL] keeps matches in the PostgreSQL database at URL, or else in memory.
const { INVALID_MOVE } = require('boardgame.io/core');
const { Server } = require('boardgame.io/server');
const { PostgresStore } = require('bgio-postgres');

const [port, url] = process.argv.slice(2);
const PACK = Array.from({ length: 52 }, (_, n) => 'A23456789TJQK'[n % 13] + 'SHDC'[Math.floor(n / 13)]);

function setup({ random }) {
  const cards = random.Shuffle(PACK);
  return { hands: [cards.slice(0, 13), cards.slice(13, 26)], discards: [cards[26]], stock: cards.slice(27) };
}

function playerView({ G: { hands, stock, discards }, playerID }) {
  const counts = hands.map((hand) => hand.length);
  return { hand: hands[playerID] ?? null, counts, stockCount: stock.length, top: discards.at(-1) };
}

function draw({ G, playerID, random }) {
  const hand = G.hands[playerID];
  if (hand.length > 13) return INVALID_MOVE;
  if (!G.stock.length) {
    G.stock = random.Shuffle(G.discards.slice(0, -1));
    G.discards = G.discards.slice(-1);
  }
  hand.push(G.stock.pop());
}

function discard({ G, playerID, events }, card) {
  const hand = G.hands[playerID];
  const place = hand.indexOf(card);
  if (hand.length < 14 || place < 0) return INVALID_MOVE;
  hand.splice(place, 1);
  G.discards.push(card);
  events.endTurn();
}

// Undo is off, which spares the peer a copy of its state for each move.
const moves = { draw: { move: draw, client: false }, discard: { move: discard, client: false } };
const server = Server({
  games: [{ name: 'rummy', setup, playerView, moves, disableUndo: true }],
  db: url ? new PostgresStore(url, { logging: false }) : undefined,
  origins: [],
});
// `port` is handed to `listen` as it is, which is the only way to keep to loopback.
server.run({ port: { host: '127.0.0.1', port: Number(port) } }).then(() => console.log('ready'));

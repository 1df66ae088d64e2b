// node load.js PORT plays matches on server.js. It speaks socket.io's frames over bare WebSockets, to stay light.
// Each line of input is an order in JSON, and each gets a line in answer:
//   {"games": N}    leaves the old matches and seats new ones
//   {"seconds": S}  plays them, one move in flight each, and answers with the seconds each move took
const readline = require('node:readline');
const WebSocket = require('ws');

const ADDRESS = `127.0.0.1:${process.argv[2]}`;
const EVENT = '42/rummy,';

async function lobby(path, body) {
  const options = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  return (await fetch(`http://${ADDRESS}/games/rummy/${path}`, options)).json();
}

class Seat {
  async join(match, id) {
    const { playerCredentials } = await lobby(`${match}/join`, { playerID: id, playerName: `player ${id}` });
    Object.assign(this, { match, id, credentials: playerCredentials });
    this.socket = new WebSocket(`ws://${ADDRESS}/socket.io/?EIO=4&transport=websocket`);
    this.socket.on('message', (frame) => this.read(frame.toString()));
    await this.reach(0);
    return this;
  }

  read(frame) {
    if (frame.startsWith(EVENT)) {
      const [name, , content] = JSON.parse(frame.slice(EVENT.length));
      if (name !== 'sync' && name !== 'update') return;
      this.state = name === 'sync' ? content.state : content;
      if (this.state._stateID === this.awaited) this.wake();
    } else if (frame.startsWith('40')) this.emit('sync', this.match, this.id, this.credentials, 2);
    else if (frame.startsWith('0')) this.socket.send('40/rummy,');
    else if (frame === '2') this.socket.send('3');
  }

  emit(...words) {
    this.socket.send(EVENT + JSON.stringify(words));
  }

  reach(stateID) {
    this.awaited = stateID;
    return new Promise((resolve) => { this.wake = resolve; });
  }

  // A move is done when its own player has the state after it.
  async move(number) {
    const [type, args, held] = number % 2 ? ['discard', [this.state.G.hand.at(-1)], 13] : ['draw', [], 14];
    const payload = { type, args, playerID: this.id, credentials: this.credentials };
    this.emit('update', { type: 'MAKE_MOVE', payload }, number, this.match, this.id);
    await this.reach(number + 1);
    if (this.state.G.hand.length !== held) throw new Error(`Move ${number + 1} of ${this.match} was not made`);
  }
}

async function newTable() {
  const { matchID } = await lobby('create', { numPlayers: 2 });
  return { made: 0, seats: [await new Seat().join(matchID, '0'), await new Seat().join(matchID, '1')] };
}

async function play(tables, { seconds }) {
  const waits = [];
  const end = performance.now() + seconds * 1000;
  await Promise.all(tables.map(async (table) => {
    while (performance.now() < end) {
      const sent = performance.now();
      await table.seats[Math.floor(table.made / 2) % 2].move(table.made++);
      waits.push(Math.round((performance.now() - sent) * 1000) / 1e6);
    }
  }));
  return waits;
}

async function main() {
  let tables = [];
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const order = JSON.parse(line);
    const patience = setTimeout(() => { throw new Error('boardgame.io has stopped answering'); }, 120_000);
    if (order.games) {
      tables.flatMap((table) => table.seats).forEach((seat) => seat.socket.close());
      tables = await Promise.all(Array.from({ length: order.games }, newTable));
    }
    console.log(JSON.stringify(order.games ? [] : await play(tables, order)));
    clearTimeout(patience);
  }
  process.exit();
}

main();

// A game's WebSocket, which opens itself again whenever it closes.

import { Problem, pause, randomHex } from "../common/api.js";

const ANSWER_MS = 10_000;

export class Socket {
  /** Settles when the present connection, or the attempt at one, has ended. */
  closed = null;
  #socket = null;
  #unanswered = new Map();
  #end = null;
  #stopped = false;

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** `address` gives the URL for each attempt, and `updated` takes each update. */
  async keepOpen(address, token, updated) {
    // A phone that slept or changed its network may hold a dead connection that looks open.
    addEventListener("offline", () => this.#end());
    document.addEventListener("visibilitychange", () => document.hidden || this.#probe());
    for (let failures = 0; !this.#stopped; failures++) {
      this.#connect(address(), token, (update) => {
        failures = 0;
        updated(update);
      });
      await this.closed;
      await pause(Math.min(250 * 2 ** failures, 20_000) * (1 + Math.random()));
    }
  }

  stop() {
    this.#stopped = true;
    this.#end();
  }

  /** Answers or fails as the POST of the same move would. */
  async move(move, key) {
    const { status, body } = await this.#ask({ move, idempotency_key: key });
    if (status >= 400) throw new Problem(status, body.detail, body.code);
    return body;
  }

  /** A page cannot send a ping, but a frame with no move is answered too, and changes nothing. */
  #probe() {
    if (this.isOpen) this.#ask({});
  }

  async #ask(frame) {
    const id = randomHex();
    const timer = setTimeout(this.#end, ANSWER_MS);
    this.#socket.send(JSON.stringify({ id, ...frame }));
    const reply = await new Promise((resolve) => this.#unanswered.set(id, resolve));
    this.#unanswered.delete(id);
    clearTimeout(timer);
    return reply;
  }

  #connect(url, token, updated) {
    // The token goes in a subprotocol, because proxies write URLs to their logs.
    const socket = new WebSocket(url, ["rummy", `bearer.${token}`]);
    this.#socket = socket;
    this.closed = new Promise((resolve) => {
      this.#end = () => {
        socket.onclose = socket.onmessage = null;
        socket.close();
        clearTimeout(opening);
        for (const answer of this.#unanswered.values()) answer({ status: 503, body: { detail: "No answer came." } });
        resolve();
      };
    });
    const opening = setTimeout(this.#end, ANSWER_MS);
    socket.onclose = this.#end;
    socket.onmessage = ({ data }) => {
      clearTimeout(opening);
      const frame = JSON.parse(data);
      if (frame.type === "update") updated(frame);
      else this.#unanswered.get(frame.id)?.(frame);
    };
  }
}

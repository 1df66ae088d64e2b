// Calls to the public API. Paths are relative, so the pages also work under a proxy's prefix.

const PATIENCE_MS = 35_000;
const BUSY_RETRIES = 3;

export const UNREACHABLE = "The service cannot be reached. Check the connection, then try again.";
const PURGED = "This game was purged: its moves and its players' ids have been deleted for good.";

/** A failed call. `status` is 0 if no answer came. `body` is the whole reply, whose `errors` names the fields at fault. */
export class Problem extends Error {
  constructor(status, detail, code = null, body = {}) {
    super(detail);
    this.status = status;
    this.code = code;
    this.body = body;
    this.errors = body.errors ?? [];
  }

  get mayPass() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function randomHex() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Wraps `load`, so that only its latest call counts. That call's result goes to `use`. An earlier call's result, or
 * its failure, is dropped.
 */
export function latestOnly(load, use) {
  let calls = 0;
  return async (...given) => {
    const call = ++calls;
    const [{ value, reason }] = await Promise.allSettled([load(...given)]);
    if (call !== calls) return;
    if (reason) throw reason;
    use(value);
  };
}

export class Api {
  /** How far the service's clock is ahead of this browser's, in milliseconds. */
  clockOffset = 0;
  /** Called when the service no longer takes the credential. */
  onRefused = null;
  #credential;

  constructor(credential) {
    this.#credential = credential;
  }

  async get(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
    const address = given.length ? `${path}?${new URLSearchParams(given)}` : path;
    for (let retries = 0; ; retries++) {
      try {
        return JSON.parse(await this.text(address));
      } catch (problem) {
        if (problem.status !== 429 || retries === BUSY_RETRIES) throw problem;
        await pause(1000 * 2 ** retries);
      }
    }
  }

  async post(path, body, headers = {}) {
    const request = { method: "POST", body: JSON.stringify(body) };
    return JSON.parse(await this.text(path, request, { "Content-Type": "application/json", ...headers }));
  }

  /** A POST that changes something. It is sent again if its answer is lost, and still counts once. */
  async change(path, body, key = randomHex()) {
    const headers = { "Idempotency-Key": key };
    for (let tries = 1; ; tries++) {
      try {
        return await this.post(path, body, headers);
      } catch (problem) {
        if (!problem.mayPass || tries === 4) throw problem;
        await pause(500 * tries);
      }
    }
  }

  async text(path, request = {}, headers = {}) {
    if (!/^[ -~]+$/.test(this.#credential)) {
      throw new Problem(401, "This key or token holds a character that none has. Copy it again.");
    }
    let response, text;
    try {
      response = await fetch(`v1/${path}`, {
        ...request,
        headers: { Authorization: `Bearer ${this.#credential}`, ...headers },
        // Otherwise a browser holds one tab's request until another tab's long poll of the same URL has ended.
        cache: "no-store",
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      text = await response.text();
    } catch {
      dispatchEvent(new Event("unreachable"));
      throw new Problem(0, UNREACHABLE);
    }
    // The header is in whole seconds, so a small difference says nothing.
    const offset = Date.parse(response.headers.get("Date")) + 500 - Date.now();
    this.clockOffset = Math.abs(offset) > 2000 ? offset : 0;
    if (response.ok) return text;
    if (!response.headers.get("Content-Type")?.includes("problem+json")) {
      throw new Problem(response.status, `The service answered with status ${response.status}. Try again.`);
    }
    const body = JSON.parse(text);
    if (response.status === 401) this.onRefused?.();
    throw new Problem(response.status, body.code === "purged" ? PURGED : body.detail, body.code, body);
  }
}

export const gamePath = (id) => `games/${encodeURIComponent(id)}`;

/** Gives a request the same idempotency key for as long as it is repeated unchanged, so a second press adds nothing. */
export class RequestKeys {
  #request = null;
  #key = null;

  keyFor(body) {
    const request = JSON.stringify(body);
    if (request !== this.#request) this.#key = randomHex();
    this.#request = request;
    return this.#key;
  }

  /** The next request is meant as a new one, even if it looks the same. */
  renew() {
    this.#request = null;
  }
}

// Getting a credential: from the link, from this tab or another, or else by asking for it.

import { Api, pause } from "./api.js";
import { watchConnection } from "./connection.js";
import { $, el, show } from "./dom.js";
import {
  forgetRefused,
  keepKey,
  keepToken,
  keptKey,
  keptToken,
  keyFromAnotherTab,
  reloadBlank,
  reloadOnSignOut,
  signOut,
} from "./key.js";
import { cleanCredential, dropFromLink, reloadOnNewLink } from "./link.js";
import { clearNotice, notify, reporting } from "./notice.js";

const RETRY_MS = 2000;
const PURGED = 410;

/**
 * Calls `open(api, caller)` until it succeeds once. `caller` is what the service says of the credential.
 * `given` is the link's credential, and `game` is the game that the page is about, if any.
 */
export function signIn(open, { given, game }) {
  let opened = false;
  let latest = null;

  async function openWith(credential, isLatest) {
    const api = new Api(credential);
    // A key that is kept is not kept again, which would undo a Sign out that came during the call.
    const isNew = credential !== keptKey();
    const caller = await api.get("credential");
    if (!isLatest()) return;
    if (!caller.game) {
      if (isNew) keepKey(credential);
      // Otherwise a reload, or Back, would sign in again after Sign out.
      dropFromLink("token");
    }
    showKeptKey(caller);
    await open(api, caller);
    opened = true;
    if (caller.game && credential !== given) keepToken(game, credential);
    // After a reload the page holds nothing that it was given, and says why it is refused.
    api.onRefused = reloadBlank;
    $("sign-in").hidden = true;
  }

  /** Tries each credential until the service knows one. A later attempt takes over from this one. */
  const attempt = reporting(async (...credentials) => {
    latest = credentials;
    const isLatest = () => latest === credentials && !opened;
    let isRetry = false;
    while (isLatest() && credentials.length) {
      try {
        await openWith(credentials[0], isLatest);
        if (isRetry) clearNotice();
      } catch (problem) {
        if (problem.status === undefined) throw problem;
        if (!isLatest()) return;
        isRetry = problem.mayPass;
        if (problem.status === 401) forgetRefused(credentials.shift(), game);
        const fallsBack = problem.status === 401 && credentials.length > 0;
        notify(fallsBack ? "The link's key or token was refused, so this page uses your own." : problem.message);
        showKeptKey();
        if (isRetry) await pause(RETRY_MS);
        else if (!fallsBack) {
          $("sign-in").hidden = problem.status === PURGED;
          return;
        }
      }
    }
  });

  watchConnection();
  reloadOnNewLink();
  $("sign-out").onclick = signOut;
  $("sign-in").onsubmit = (event) => {
    event.preventDefault();
    clearNotice();
    const typed = cleanCredential($("sign-in").elements.key.value);
    // A page that Back restores must not have the key in its field.
    $("sign-in").reset();
    attempt(typed);
  };
  const known = [...new Set([given, keptToken(game), keptKey()])].filter(Boolean);
  showKeptKey();
  $("sign-in").hidden = known.length > 0;
  if (known.length) attempt(...known);
  else keyFromAnotherTab().then(attempt);
}

/** Offers Sign out whenever a key is kept, and names the key if it is the `caller`. */
function showKeptKey(caller = null) {
  $("sign-out").hidden = !keptKey();
  if (caller?.key_id) show($("signed-in"), "Key: ", el("bdi", {}, caller.name ?? caller.key_id));
  if (!keptKey()) show($("signed-in"));
  reloadOnSignOut();
}

// Getting a credential: from the link, from this tab or another, or else by asking for it once.

import { Api } from "./api.js";
import { watchConnection } from "./connection.js";
import { $ } from "./dom.js";
import { cleanCredential, keepKey, keptKey, keyFromAnotherTab, reloadOnNewLink } from "./link.js";
import { oneAtATime, onSubmit } from "./notice.js";

/**
 * Calls `open(api, caller)` until it succeeds once. `caller` is what the service says of the credential.
 * A token that was typed is kept for its `game` alone.
 */
export function signIn(open, { given, game }) {
  const tokenName = `rummy-token-${game}`;
  let opened = false;
  let unanswered = null;

  const attempt = oneAtATime(async (credential) => {
    if (opened) return;
    unanswered = null;
    try {
      const api = new Api(credential);
      const caller = await api.get("credential");
      await open(api, caller);
      opened = true;
      if (caller.game) sessionStorage.setItem(tokenName, credential);
      else keepKey(credential);
    } catch (problem) {
      if (problem.status === 0) unanswered = credential;
      throw problem;
    } finally {
      $("sign-in").hidden = opened;
    }
  });

  watchConnection();
  reloadOnNewLink();
  addEventListener("reachable", () => unanswered && attempt(unanswered));
  onSubmit($("sign-in"), ({ key }) => attempt(cleanCredential(key)));
  const known = given || keptKey() || sessionStorage.getItem(tokenName);
  if (known) {
    attempt(known);
  } else {
    $("sign-in").hidden = false;
    keyFromAnotherTab().then(attempt);
  }
}

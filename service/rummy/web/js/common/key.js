// The one place that holds the API key.
//
// Each tab keeps the key masked, in storage that ends with the tab. The mask is random, and is in storage that all
// tabs share. So the shared storage, which is on disk, holds no key, and deleting the mask ends the key in every tab,
// even in one that is showing another site and so can be sent no message.

const MASKED_KEY = "rummy-masked-key";
const MASK = "rummy-mask";
const MASK_BYTES = 512;
const SIGN_OUT_EVENTS = ["storage", "pageshow"];

const [thisTab, allTabs] = (() => {
  try {
    return [sessionStorage, localStorage];
  } catch {
    // A browser that blocks cookies refuses these too. A key then lasts only until the page is left.
    return [{}, {}];
  }
})();

const randomBytes = (length) => [...crypto.getRandomValues(new Uint8Array(length))];
const read = (storage, name) => JSON.parse(storage[name] ?? null);
const xor = (codes, mask) => codes.map((code, index) => code ^ mask.bytes[index % MASK_BYTES]);

export function keptKey() {
  const [masked, mask] = [read(thisTab, MASKED_KEY), read(allTabs, MASK)];
  return masked && masked.mask === mask?.id ? String.fromCharCode(...xor(masked.codes, mask)) : null;
}

export function keepKey(key) {
  allTabs[MASK] ??= JSON.stringify({ id: randomBytes(8).join("."), bytes: randomBytes(MASK_BYTES) });
  const mask = read(allTabs, MASK);
  const codes = Array.from(key, (letter) => letter.charCodeAt(0));
  thisTab[MASKED_KEY] = JSON.stringify({ mask: mask.id, codes: xor(codes, mask) });
}

const tokenName = (game) => `rummy-token-${game}`;

/** A token that was typed is kept in this tab, for its game alone. */
export const keptToken = (game) => thisTab[tokenName(game)] ?? null;

export function keepToken(game, token) {
  thisTab[tokenName(game)] = token;
}

/** Forgets a key or token that the service has refused. */
export function forgetRefused(credential, game) {
  if (credential === keptKey()) {
    delete thisTab[MASKED_KEY];
    for (const type of SIGN_OUT_EVENTS) removeEventListener(type, reloadIfSignedOut);
  }
  if (credential === keptToken(game)) delete thisTab[tokenName(game)];
}

export function signOut() {
  delete allTabs[MASK];
  delete thisTab[MASKED_KEY];
  reloadBlank();
}

/** Reloads the page once this tab's key is gone: signed out in another tab, or while the page was left. */
export function reloadOnSignOut() {
  if (keptKey()) for (const type of SIGN_OUT_EVENTS) addEventListener(type, reloadIfSignedOut);
}

const reloadIfSignedOut = () => keptKey() || reloadBlank();

/** Hides the page first, since the reload may be slow and the page shows what may no longer be seen. */
export function reloadBlank() {
  document.body.hidden = true;
  location.reload();
}

/** Whether the caller, as `/v1/credential` describes it, has any of these permissions. */
export const may = (caller, ...permissions) => permissions.some((permission) => caller.allow.includes(permission));

const tabs = new BroadcastChannel(MASKED_KEY);

tabs.addEventListener("message", ({ data }) => data.wanted && keptKey() && tabs.postMessage(thisTab[MASKED_KEY]));

/** Asks this site's open tabs for the key. Stays pending if none is signed in. */
export function keyFromAnotherTab() {
  tabs.postMessage({ wanted: true });
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => {
      if (data.wanted) return;
      if (!keptKey()) thisTab[MASKED_KEY] = data;
      if (keptKey()) resolve(keptKey());
    });
  });
}

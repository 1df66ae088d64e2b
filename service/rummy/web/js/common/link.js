// Links and credentials. Both live in the fragment, which a browser never sends.

const KEY = "rummy-key";

/** What was pasted, less the spaces, quotes and scheme that tend to come with it. */
export const cleanCredential = (typed) => typed.replace(/^[\s"'“”]*(bearer\s+)?|[\s"'“”\u200b]+$/gi, "");

export function readLink() {
  // A key may hold a "+", which is not a space here.
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  return Object.fromEntries([...fields].map(([name, value]) => [name, value.trim()]));
}

export function linkTo(page, fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  const fragment = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return new URL(`${page}#${fragment}`, location.href).href;
}

export const keptKey = () => sessionStorage.getItem(KEY);
export const keepKey = (key) => sessionStorage.setItem(KEY, key);

// A key is never written to disk. A new tab asks this site's open tabs for it instead.
const tabs = new BroadcastChannel(KEY);

tabs.addEventListener("message", ({ data }) => {
  if (data.wanted && keptKey()) tabs.postMessage({ key: keptKey() });
  if (data.signedOut && keptKey()) forgetAndReload();
});

/** Stays pending if no other tab is signed in. */
export function keyFromAnotherTab() {
  tabs.postMessage({ wanted: true });
  return new Promise((resolve) => tabs.addEventListener("message", ({ data }) => data.key && resolve(data.key)));
}

export function signOut() {
  tabs.postMessage({ signedOut: true });
  forgetAndReload();
}

function forgetAndReload() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

/** Another link to the same page changes only the fragment, which loads nothing by itself. */
export const reloadOnNewLink = () => addEventListener("hashchange", () => location.reload());

export async function copyLink(link, button) {
  if (!navigator.clipboard) {
    // Browsers keep the clipboard from pages that are served over plain HTTP.
    prompt("Copy this link", link);
    return;
  }
  await navigator.clipboard.writeText(link);
  if (button.textContent === "Copied") return;
  const label = button.textContent;
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren(label), 1500);
}

// Links between the pages. A link's fields are in its fragment, which a browser never sends.

// These never have a space at either end, though a player's id may.
const TRIMMED = ["game", "token", "key", "at", "seat"];

/** What was pasted, less the spaces, quotes and scheme that tend to come with it. */
export const cleanCredential = (typed) => typed.replace(/^[\s"'“”]*(bearer\s+)?|[\s"'“”\u200b]+$/gi, "");

export function readLink() {
  // A key may hold a "+", which is not a space here.
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  return Object.fromEntries([...fields].map(([name, value]) => [name, TRIMMED.includes(name) ? value.trim() : value]));
}

export function linkTo(page, fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  const fragment = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return new URL(fragment ? `${page}#${fragment}` : page, location.href).href;
}

/** Changes this page's address, and adds nothing to the browser's history. */
export const replaceLink = (fields) => history.replaceState(null, "", linkTo(location.pathname, fields));

export const dropFromLink = (name) => name in readLink() && replaceLink({ ...readLink(), [name]: null });

/** Calls `refresh` when the reader comes back to this page: from another tab, or by Back to a page that was kept. */
export function onReturn(refresh) {
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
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

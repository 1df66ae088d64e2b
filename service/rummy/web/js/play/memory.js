// What the table keeps in this browser, so that it outlasts a reload.

const storage = (() => {
  try {
    return localStorage;
  } catch {
    // A browser that blocks cookies refuses this too. The table then remembers only until it is reloaded.
    return {};
  }
})();

export const recall = (name) => JSON.parse(storage[`rummy-${name}`] ?? null);

export function remember(name, value) {
  storage[`rummy-${name}`] = JSON.stringify(value);
}

export const forget = (name) => delete storage[`rummy-${name}`];

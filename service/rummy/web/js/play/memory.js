// What the table keeps in this browser, so that it outlasts a reload.

export const recall = (name) => JSON.parse(localStorage.getItem(`rummy-${name}`));

export const remember = (name, value) => localStorage.setItem(`rummy-${name}`, JSON.stringify(value));

export const forget = (name) => localStorage.removeItem(`rummy-${name}`);

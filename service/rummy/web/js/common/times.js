// Times as a dispute needs them: the reader's own clock beside UTC, which the log uses.

import { el } from "./dom.js";

const LOCAL = new Intl.DateTimeFormat(undefined, {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
});

export const utcOf = (at) => `${at.slice(0, 10)} ${at.slice(11, 19)} UTC`;

export function whenOf(at) {
  const date = new Date(at);
  const utc = date.getDate() === date.getUTCDate() ? `${at.slice(11, 19)} UTC` : utcOf(at);
  return el("time", { datetime: at }, date.getTimezoneOffset() ? `${LOCAL.format(date)} (${utc})` : utcOf(at));
}

export const secondsBetween = (earlier, later) => (Date.parse(later) - Date.parse(earlier)) / 1000;

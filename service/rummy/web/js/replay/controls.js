// The slider, the steps, autoplay, and the two pickers.

import { pause } from "../common/api.js";
import { $, el, isShortcut, show } from "../common/dom.js";
import { inWords } from "../common/words.js";
import { goingOutIn } from "./disputes.js";

const AUTOPLAY_MS = 700;

export function wireControls(playhead) {
  const autoplay = autoplayOf(playhead);
  const goTo = (at) => {
    autoplay.stop();
    playhead.goTo(at);
  };
  $("slider").oninput = () => goTo($("slider").valueAsNumber);
  $("back").onclick = () => goTo(playhead.at - 1);
  $("forward").onclick = () => goTo(playhead.at + 1);
  $("autoplay").onclick = autoplay.toggle;

  $("jump").onchange = () => $("jump").value && goTo(Number($("jump").value));
  $("jump").onblur = () => {
    $("jump").value = "";
  };
  $("eyes").onchange = () => playhead.lookAs($("eyes").value ? Number($("eyes").value) : null);

  addEventListener("keydown", (event) => {
    const at = { ArrowLeft: playhead.at - 1, ArrowRight: playhead.at + 1, Home: 1, End: playhead.last }[event.key];
    if (at === undefined || !isShortcut(event)) return;
    // This holds in a picker too, which keeps only the up and down keys.
    event.preventDefault();
    $("jump").value = "";
    goTo(at);
  });
}

export function showPickers(record) {
  show($("jump"), el("option", { value: "" }, "Jump to…"), landmarksOf(record));
  show($("eyes"), eyesOf(record));
}

function autoplayOf(playhead) {
  let run = null;
  const stop = () => {
    run = null;
    show($("autoplay"), "Play");
  };
  async function play() {
    const mine = Symbol();
    run = mine;
    show($("autoplay"), "Pause");
    let at = playhead.at === playhead.last ? 1 : playhead.at + 1;
    while (run === mine) {
      await playhead.goTo(at);
      await pause(AUTOPLAY_MS);
      at = playhead.at + 1;
      if (run === mine && at > playhead.last) stop();
    }
  }
  return { stop, toggle: () => (run ? stop() : play()) };
}

function landmarksOf(record) {
  const { events, account } = record;
  const who = (seq) => account.lines?.[seq - 1]?.player ?? "A player";
  const marks = (type, name) =>
    events.filter((event) => event.type === type).map(({ seq, data }) => [seq, name(data, seq)]);
  const groups = {
    Rounds: marks("round_dealt", ({ round }) => `Round ${round}`),
    [goingOutIn(record.view).title]: (account.declarations ?? []).map((each) => [
      each.seq ?? each.version,
      `${each.player}, round ${each.round}: ${each.verdict}`,
    ]),
    Misses: marks("turn_missed", (_, seq) => `${who(seq)} missed, event ${seq}`),
    Rejoins: marks("player_rejoined", (_, seq) => `${who(seq)} rejoined, event ${seq}`),
    "Offers to split": marks("split_offered", (_, seq) => `${who(seq)} offered, event ${seq}`),
    Rulings: marks("ruling_made", ({ kind, outage }, seq) => `${outage ? "Outage" : inWords(kind)}, event ${seq}`),
  };
  const option = ([value, text]) => el("option", { value }, text);
  return Object.entries(groups).map(
    ([label, found]) => found.length > 0 && el("optgroup", { label }, found.map(option)),
  );
}

/** A seat is offered if the credential was shown any hand that was dealt to it. */
function eyesOf(record) {
  const { view, events } = record;
  const deals = events.filter(({ type }) => type === "hand_dealt");
  const seen = view.players.filter(({ seat }) => deals.some(({ data, secret }) => secret && data.seat === seat));
  return [
    el("option", { value: "" }, deals.every(({ secret }) => secret) ? "All hands" : "Your view"),
    seen.map(({ seat }) => el("option", { value: seat }, `As ${record.holdersOf(seat)} saw it`)),
  ];
}

// A sound and a vibration when the player's turn comes, which they can turn off.

import { $, show } from "../common/dom.js";
import { recall, remember } from "./memory.js";

const NOTES_HZ = [660, 880];

let audio = null;
let lastTurn = null;

export function offerChime() {
  const label = () => show($("sound"), recall("quiet") ? "Sound: off" : "Sound: on");
  $("sound").onclick = () => {
    remember("quiet", !recall("quiet"));
    label();
  };
  label();
  // A browser lets a page make a sound only after a press.
  const wake = () => {
    audio ??= new AudioContext();
    audio.resume();
  };
  for (const press of ["click", "keydown"]) addEventListener(press, wake);
}

export function chimeOnTurn({ turn, you, paused }) {
  const yours = !paused && turn?.seat === you ? turn.number : null;
  const hasCome = yours !== null && yours !== lastTurn;
  lastTurn = yours;
  if (!hasCome || !audio || recall("quiet")) return;
  navigator.vibrate?.(120);
  NOTES_HZ.forEach((frequency, index) => {
    const at = audio.currentTime + index * 0.12;
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.15, at).exponentialRampToValueAtTime(0.001, at + 0.35);
    note.connect(volume).connect(audio.destination);
    note.start(at);
    note.stop(at + 0.35);
  });
}

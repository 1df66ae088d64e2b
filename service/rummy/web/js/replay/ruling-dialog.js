// Making a ruling: fill it in, see what it would do, and confirm it.

import { latestOnly, Problem, randomHex } from "../common/api.js";
import { $, show } from "../common/dom.js";
import { formAction, showingErrors, valuesOf } from "../common/forms.js";
import { oneAtATime, reporting } from "../common/notice.js";
import { rulingTitle } from "../common/rulings.js";
import { openSeatLinks } from "../common/seat-links.js";
import { RulingFields } from "./ruling-fields.js";
import { effectOf, previewOf } from "./ruling-preview.js";

const UNANSWERED = "No answer came, so the ruling may have been made. Confirm it again: it can only count once.";
const OVERTAKEN = "The game has changed since the preview, so nothing was done. Check what would happen now.";
const TURN_OVER = "That turn is over, so no time was added. Preview again to extend the turn that is being played.";
// What these do does not depend on the game, and a fast table must not be able to outrun them.
const UNCONDITIONAL = ["note", "pause"];
const TRIES = 3;

/** `update` brings the record and the page up to date. */
export function offerRulings(api, record, update) {
  const form = $("ruling").querySelector("form");
  const path = `${record.path}/rulings`;
  const fields = new RulingFields(form, record);
  // Only what was previewed can be confirmed, so any edit takes the preview away.
  let previewed = null;
  // The last request that was sent and got no answer, with its idempotency key and the version that it was sent at.
  let unanswered = null;

  function setPreview(preview) {
    previewed = preview;
    $("preview").hidden = $("confirm-ruling").hidden = !preview;
    $("try-ruling").hidden = Boolean(preview);
    if (!preview) return;
    show($("preview"), preview.content);
    $("preview").focus({ preventScroll: true });
    $("preview").scrollIntoView({ block: "start" });
  }

  /** With no ruling, this only makes sure that a preview which is on its way is dropped. */
  const preview = latestOnly(async (ruling) => {
    if (!ruling) return null;
    await update();
    const repeated = repeatOf(ruling, record);
    if (repeated?.data.reason === ruling.reason) {
      throw new Problem(409, `This ruling was made, at event ${repeated.seq}. To repeat it, give another reason.`);
    }
    const after = await api.post(`${path}/preview`, ruling);
    if (after.version !== record.view.version) await update();
    const content = previewOf(ruling, record.view, after, repeated);
    return { ruling, content, effect: effectOf(ruling, after), turn: after.turn?.number };
  }, setPreview);

  /** Sends the ruling for the game's latest version, provided that it would still do just what the preview showed. */
  async function sendIfUnchanged(shown) {
    const { ruling, effect } = shown;
    for (let tries = 0; tries < TRIES; tries++) {
      try {
        if (unanswered?.shown === shown) return await send(unanswered);
        const now = await api.post(`${path}/preview`, ruling);
        if (previewed !== shown) return null;
        if (effectOf(ruling, now) !== effect) break;
        const body = UNCONDITIONAL.includes(ruling.kind) ? ruling : { ...ruling, expected_version: now.version };
        return await send({ shown, body, key: randomHex(), version: now.version });
      } catch (problem) {
        if (problem.code !== "stale_turn") throw problem;
      }
    }
    if (ruling.kind === "extend") {
      await update();
      if (record.view.turn?.number !== shown.turn) {
        setPreview(null);
        throw new Problem(409, TURN_OVER);
      }
    }
    await preview(ruling);
    throw new Problem(409, OVERTAKEN);
  }

  async function send(request) {
    unanswered = null;
    try {
      return await api.change(path, request.body, request.key);
    } catch (problem) {
      if (!problem.mayPass) throw problem;
      unanswered = request;
      throw new Problem(problem.status, UNANSWERED);
    }
  }

  async function confirm() {
    const shown = previewed;
    const after = await sendIfUnchanged(shown);
    if (!after) return;
    $("ruling").close();
    if (after.token) openSeatLinks(api, after, { [shown.ruling.seat]: after.token });
    await reporting(update)();
  }

  /** Says so if the log shows that the unanswered ruling was made. */
  function showMade() {
    const isMine = ({ seq, key_id: key, kind, reason }) =>
      seq > unanswered.version &&
      key === record.caller.key_id &&
      kind === unanswered.body.kind &&
      reason === unanswered.body.reason;
    const made = unanswered && record.account.scores.rulings.find(isMine);
    show($("ruling-made"), made && [`Your last ruling was made, at event ${made.seq}: `, rulingTitle(made), "."]);
  }

  const submit = showingErrors(form, () => preview(fields.rulingFrom(valuesOf(form))));
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  form.oninput = showingErrors(form, () => {
    setPreview(null);
    return preview(null);
  });
  // This button takes the place of Preview, so the second half of a double click must not press it.
  $("confirm-ruling").onclick = formAction(form, ({ detail: clicks }) => clicks < 2 && confirm());
  $("cancel-ruling").onclick = () => $("ruling").close();
  // Cancel also stops a ruling that was confirmed but has not been sent yet.
  $("ruling").onclose = () => setPreview(null);
  $("rule").onclick = oneAtATime(async () => {
    const [{ rulings }] = await Promise.all([api.get(`${record.path}/legal-rulings`), update(), preview(null)]);
    if (!rulings.length) throw new Problem(409, "This game would take no ruling that your key may make.");
    form.reset();
    show(form.querySelector(".error"));
    fields.offer(rulings);
    showMade();
    $("ruling").showModal();
  });

  return function onUpdate() {
    if (!$("ruling").open) return;
    fields.showEffect();
    showMade();
  };
}

/** The event of the latest ruling by any key, if that ruling did the same as this one would. */
function repeatOf(ruling, { events, view }) {
  const latest = events.findLast(({ type, actor }) => type === "ruling_made" && actor === "operator");
  if (!latest || ["pause", "resume", "substitute"].includes(ruling.kind)) return null;
  if (ruling.kind === "note" && latest.data.reason !== ruling.reason) return null;
  const isSame = (name) => (latest.data[name] ?? null) === (ruling[name] ?? null);
  const isThisTurn = ruling.kind !== "extend" || latest.data.turn?.number === view.turn?.number;
  return ["kind", "seat", "amount", "from_seat", "seconds"].every(isSame) && isThisTurn ? latest : null;
}

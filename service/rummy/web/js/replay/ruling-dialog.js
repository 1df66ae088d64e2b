// Making a ruling: fill it in, see what it would do, and confirm it.

import { Problem, RequestKeys } from "../common/api.js";
import { $, show } from "../common/dom.js";
import { formAction, onFormSubmit } from "../common/forms.js";
import { reporting } from "../common/notice.js";
import { openSeatLinks } from "../common/seat-links.js";
import { kindsFor, rulingFrom, showFields } from "./ruling-fields.js";
import { previewOf } from "./ruling-preview.js";

const UNANSWERED = "No answer came, so the ruling may have been made. Confirm it again: it can only count once.";
const OVERTAKEN = "The game has changed since the preview. Check these figures, then confirm again.";

const outcome = ({ players, winners }) => JSON.stringify([players.map(({ id, total }) => [id, total]), winners]);

/** `update` brings the record and the page up to date. */
export function offerRulings(api, record, update) {
  const form = $("ruling").querySelector("form");
  const path = `${record.path}/rulings`;
  const keys = new RequestKeys();
  // Only what was previewed can be confirmed, so any edit takes the preview away.
  let previewed = null;
  let edits = 0;

  function setPreview(preview) {
    previewed = preview;
    $("preview").hidden = $("confirm-ruling").hidden = !preview;
    $("try-ruling").hidden = Boolean(preview);
  }

  async function preview(ruling) {
    const editsBefore = edits;
    const after = await api.post(`${path}/preview`, ruling);
    if (after.version !== record.view.version) await update();
    if (edits !== editsBefore) return;
    show($("preview"), previewOf(record.view, after));
    setPreview({ ruling, outcome: outcome(after), sent: false });
    $("preview").focus();
  }

  async function confirm() {
    const shown = previewed;
    // A colleague may have ruled on the same ticket. Once sent, though, the change may be this ruling's own.
    if (!shown.sent && outcome(await api.post(`${path}/preview`, shown.ruling)) !== shown.outcome) {
      await preview(shown.ruling);
      throw new Problem(409, OVERTAKEN);
    }
    shown.sent = true;
    const after = await api.change(path, shown.ruling, keys.keyFor(shown.ruling)).catch((problem) => {
      throw problem.mayPass ? new Problem(problem.status, UNANSWERED) : problem;
    });
    keys.renew();
    form.reset();
    $("ruling").close();
    if (after.token) openSeatLinks(api, after, { [shown.ruling.seat]: after.token });
    await reporting(update)();
  }

  form.oninput = () => {
    edits++;
    setPreview(null);
  };
  form.elements.kind.onchange = () => showFields(form.elements.kind.value, record);
  onFormSubmit(form, (values) => preview(rulingFrom(values)));
  // This button takes the place of Preview, so the second half of a double click must not press it.
  $("confirm-ruling").onclick = formAction(form, ({ detail: clicks }) => clicks < 2 && confirm());
  $("cancel-ruling").onclick = () => $("ruling").close();
  $("rule").onclick = () => {
    show(form.elements.kind, kindsFor(record));
    show(form.querySelector(".error"));
    showFields(form.elements.kind.value, record);
    setPreview(null);
    $("ruling").showModal();
  };
}

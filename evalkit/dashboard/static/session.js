// Signing in and out, and the buttons that ask GitHub for something.

import { send } from "./api.js";
import { fill, h, notice } from "./report/dom.js";

/** A form whose outcome, or refusal, appears under it. `act` may give a message. */
function actionForm(fields, label, act, ...otherButtons) {
  const outcome = h("div", { role: "status" });
  const button = h("button.primary", label);
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    fill(outcome, h("p.muted", "Working…"));
    try {
      const message = await act();
      fill(outcome, message && notice("good", message));
    } catch (error) {
      fill(outcome, notice("bad", error.message));
    }
    button.disabled = false;
  };
  return h("form.action", { onsubmit }, fields, outcome, h("div.buttons", otherButtons, button));
}

export function signInForm() {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const hint = h(
    "p.muted",
    "Whoever runs this server can make you one with ",
    h("code", "evalkit dashboard keys create"),
    ".",
  );
  const signIn = async () => {
    await send("POST", "/session", { key: key.value });
    location.reload();
  };
  return h(
    "section.card.sign-in",
    actionForm([h("h1", "Sign in"), h("label", "Your key", key), hint], "Sign in", signIn),
  );
}

function dialogButton(kind, label, fields, confirmation, act, onclose) {
  const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const dialog = h(
    "dialog.card",
    { "aria-label": label, onclose },
    actionForm(fields, confirmation, act, close),
  );
  return [h(kind, { onclick: () => dialog.showModal() }, label), dialog];
}

function runButton({ name, workflow }) {
  const ref = h("input", { placeholder: "the default branch", maxlength: 255, autocapitalize: "none" });
  const explanation = h(
    "p.muted",
    `GitHub runs ${workflow} in ${name}. The run appears here once it is uploaded or imported.`,
  );
  const fields = [h("h2", "Run the evals"), explanation, h("label", "Branch or tag", ref)];
  const start = async () => (await send("POST", "/dispatch", { ref: ref.value })).message;
  return dialogButton("button.primary", "Run", fields, "Start the workflow", start);
}

function importButton({ name }) {
  let hasImported = false;
  const fields = [
    h("h2", "Import artifacts"),
    h("p.muted", `Stores the newest runs of ${name} that are not here yet.`),
  ];
  const start = async () => {
    hasImported = true;
    return (await send("POST", "/import")).message;
  };
  return dialogButton(
    "button",
    "Import",
    fields,
    "Import now",
    start,
    () => hasImported && location.reload(),
  );
}

export function sessionControls({ name, may_run: mayRun, repository }) {
  const signOut = () => send("DELETE", "/session").then(() => location.reload());
  return [
    repository && mayRun && [importButton(repository), runButton(repository)],
    name && h("button", { onclick: signOut, title: `Signed in as ${name}` }, "Sign out"),
  ];
}

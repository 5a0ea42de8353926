// Questions to the user, signing in, and word of how an action went.

import { api, hasStatus, messageOf, setToken, signedIn } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { refresh } from "./live.js";
import { button, code, empty, isRepeat } from "./widgets.js";

const NOTICE_MS = 6000;
/** @type {number | undefined} */
let noticeTimer;

/**
 * A failure stays until it is dismissed.
 * @param {Children} message
 * @param {boolean} failure
 */
export function notify(message, failure = false) {
  const clear = () => patch(byId("notice"));
  clearTimeout(noticeTimer);
  if (!failure) noticeTimer = setTimeout(clear, NOTICE_MS);
  patch(byId("notice"), h("p", { class: failure && "broken" }, h("span", {}, message), failure && button("Dismiss", clear)));
}

/**
 * @param {string} label
 * @param {Attributes} attributes of its input
 * @param {Children} hint
 */
export function field(label, attributes, hint = null) {
  return h("label", { class: attributes.type === "checkbox" ? "field check" : "field" },
    h("span", {}, label), h("input", { autocomplete: "off", spellcheck: "false", ...attributes }), hint && h("small", {}, hint));
}

/**
 * Shows a form until it has been submitted with success, or the user gives up.
 * @template T
 * @param {Form<T>} form
 * @param {Children[]} body
 * @returns {Promise<boolean>} whether it succeeded
 */
export function ask({ title, verb, danger, atop, submit, done, undo, undoing }, ...body) {
  if (!atop && document.querySelector("dialog[open]")) return Promise.resolve(false);

  const problem = h("div", { role: "alert" });
  const isBusy = () => confirm.hasAttribute("aria-disabled");
  /** @param {boolean} busy */
  function setBusy(busy) {
    for (const control of undo ? [confirm] : [confirm, cancel])
      if (busy) control.setAttribute("aria-disabled", "true");
      else control.removeAttribute("aria-disabled");
  }
  const isPastCancelling = () => isBusy() && !undo;
  // A handler that returns false prevents what the browser would do.
  const confirm = h("button", { class: danger ? "danger" : "primary", onclick: (event) => !isRepeat(event) }, verb);
  const cancel = button("Cancel", () => isPastCancelling() || dialog.close());
  const dialog = h("dialog", { "aria-label": title, oncancel: () => !isPastCancelling() });
  const form = h("form", {}, h("h2", {}, title), ...body, problem, h("div", { class: "actions" }, cancel, confirm));
  dialog.append(form);

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy()) return;
    setBusy(true);
    patch(problem);
    try {
      const result = await submit(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()])));
      if (!dialog.open && undo) await undo(result);
      else done?.(result);
      dialog.close("done");
    } catch (error) {
      if (dialog.open) patch(problem, h("p", { class: "callout broken" }, messageOf(error)));
      else notify(messageOf(error), true);
    }
    setBusy(false);
    refresh();
  };

  const leave = () => dialog.close();
  addEventListener("hashchange", leave);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (isBusy() && undoing) notify(undoing);
      removeEventListener("hashchange", leave);
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
  });
}

export function signIn() {
  const submit = async (/** @type {Record<string, string>} */ { token = "", remember }) => {
    const wrong = new Error("That is not this host's token. Copy the whole line from the file.");
    if (!/^[!-~]+$/.test(token)) throw wrong;
    await api.checkToken(token).catch((error) => Promise.reject(hasStatus(error, 401) ? wrong : error));
    return { token, lasting: Boolean(remember) };
  };
  return ask({ title: "Sign in", verb: "Sign in", atop: true, submit, done: ({ token, lasting }) => setToken(token, lasting), undo() {} },
    h("p", {}, "Changes, logs and reproducers need the API's token. Ask whoever runs this host: it is in ",
      code("api-token"), " in the state directory, by default ", code("/var/lib/fuzzpipe"), "."),
    field("Token", { name: "token", type: "password", required: true, autocomplete: "current-password" }),
    field("Remember it in this browser", { name: "remember", type: "checkbox" }));
}

/**
 * Stands in for what needs the token.
 * @param {string} what
 */
export const locked = (what) => empty(`Sign in to see ${what}. `, button("Sign in", signIn));

/**
 * Signs in again if the token turns out to have changed.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function authorised(work) {
  try {
    return await work();
  } catch (error) {
    if (!hasStatus(error, 401)) throw error;
    if (await signIn()) return work();
    throw new Error("The host's token has changed, so nothing was done. Sign in with the new one.");
  }
}

/**
 * Does what a button stands for: signs in first, and tells of a failure.
 * @param {() => Promise<unknown>} work
 */
export async function act(work) {
  if (!signedIn() && !(await signIn())) return;
  try {
    await authorised(work);
  } catch (error) {
    notify(messageOf(error), true);
  }
  refresh();
}

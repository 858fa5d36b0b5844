// Keys, saving without a reload, and keeping what was typed. The page works without this file.
const KEEP_AFTER_MS = 700, RETRY_AFTER_MS = 3000, GIVE_UP_AFTER_MS = 15000, DOUBLE_TAP_MS = 350;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isTyping = (element) => element.matches("textarea, input[type=text]");

let form, shownAt, prefilled, isSending = false, keepTimer, retryTimer;
// Requests go one at a time, so that an older text never overwrites a newer one.
let lastRequest = Promise.resolve();

// Typed text stays in this browser only until the server has it. A browser may refuse to store anything.
function stored(action, ...values) {
  try { return form.dataset.store && localStorage[action](form.dataset.store, ...values); } catch { return null; }
}

function filledIn(button) {
  const data = new URLSearchParams(new FormData(form));
  if (button?.name) data.append(button.name, button.value);  // FormData does this itself only in browsers since 2023.
  if (button?.name !== "label" && data.get("text") === prefilled) data.delete("text");
  return data;
}

function post(body) {
  const request = () => fetch(location.href, { method: "POST", body, signal: AbortSignal.timeout?.(GIVE_UP_AFTER_MS) })
    .then(async (response) => ({ status: response.status, html: await response.text() }))
    .catch(() => ({ status: 0, html: "" }));
  return (lastRequest = lastRequest.then(request));
}

function say(problem) {
  Object.assign(one("#problem"), { textContent: problem, hidden: !problem });
  if (problem) one("#problem").scrollIntoView({ block: "nearest" });
}

async function keep() {
  const keptForm = form, typed = String(filledIn());
  const { status } = await post(new URLSearchParams(`${typed}&keep=`));
  if (form !== keptForm || typed !== String(filledIn())) return;
  if (status === 204) stored("removeItem");
  else if (!status || status >= 500) keepTimer = setTimeout(keep, RETRY_AFTER_MS);
}

function remember() {
  stored("setItem", String(filledIn()));
  clearTimeout(keepTimer);
  keepTimer = setTimeout(keep, KEEP_AFTER_MS);
}

function restore() {
  const typed = stored("getItem");
  if (!typed) return;
  const data = new URLSearchParams(typed);
  while (all("[name=term]").length < data.getAll("term").length) addMarkedRow();
  for (const field of all("input:not([type=hidden]), textarea", form)) {
    const values = data.getAll(field.name);
    if (isTyping(field)) field.value = values[all(`[name=${field.name}]`).indexOf(field)] ?? "";
    else field.checked = values.includes(field.value);
  }
  const panel = all(".panel").find((each) => all("input, textarea", each).some((f) => (isTyping(f) ? f.value : f.checked)));
  if (panel) showPanel(panel);
  remember();
}

function setSending(value) {
  form.setAttribute("aria-busy", (isSending = value));
  // On a slow connection, a correction made after sending would vanish with the form.
  for (const field of all("textarea, input[type=text]", form)) field.readOnly = value;
}

async function send(button) {
  if (isSending) return;
  setSending(true);
  for (const timer of [keepTimer, retryTimer]) clearTimeout(timer);
  const { status, html } = await post(filledIn(button));
  const page = new DOMParser().parseFromString(html, "text/html");
  setSending(false);
  if (status === 200 && one("main.reviewing", page)) return show(page, button);
  // The form stays as it is, whatever went wrong.
  const refusal = one("#problem", page)?.textContent;
  if (refusal) {
    say(status === 400 ? refusal : `${refusal} ${one("main").dataset.kept}`);
    return one("#question").focus({ preventScroll: true });
  }
  say(one("main").dataset.offline);
  retryTimer = setTimeout(send, RETRY_AFTER_MS, button);
}

function show(page, button) {
  if (button?.name !== "show") stored("removeItem");
  clearTimeout(keepTimer);
  const guideline = one("#guideline", page);
  if (guideline && one("#guideline")?.dataset.chosen) {
    guideline.open = one("#guideline").open;
    guideline.dataset.chosen = true;
  }
  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  one("main").replaceWith(one("main", page));
  scrollTo(0, 0);
  setUp();
  dispatchEvent(new Event("shown"));
}

function setUp() {
  form = one("form");
  shownAt = performance.now();
  prefilled = undefined;
  for (const opener of all("button[aria-controls]")) opener.hidden = false;
  for (const panel of all(".panel")) panel.classList.add("scripted");
  restore();
  showSenses();
  showPanel(one(".panel[open]"));
}

function showPanel(panel) {
  for (const opener of all("button[aria-controls]")) {
    const each = document.getElementById(opener.getAttribute("aria-controls"));
    each.open = each === panel;
    opener.setAttribute("aria-expanded", each.open);
  }
  const text = panel && one("textarea", panel);
  if (text && !text.value) text.value = prefilled = one("#original").textContent;
  // Focus leaves the button, so that Enter saves instead of pressing it again.
  (text ?? one("#question")).focus({ preventScroll: !text });
  text?.setSelectionRange(text.value.length, text.value.length);
  panel?.scrollIntoView({ block: "nearest" });
}

function showSenses() {
  all("[data-short]").forEach((group, i) => {
    all("#original mark")[i].textContent = one(":checked:not([data-as-written])", group)?.value ?? group.dataset.short;
  });
  const text = one("#text");
  if (text && text.value === prefilled) text.value = prefilled = one("#original").textContent;
}

function addMarkedRow() {
  const last = all(".marked").at(-1), row = last.cloneNode(true);
  for (const field of all("input", row)) field.value = "";
  last.after(row);
}

function controlFor(key) {
  const controls = all("[aria-keyshortcuts]").filter(
    (each) => each.getAttribute("aria-keyshortcuts").toLowerCase() === key && !each.closest(".panel:not([open])"),
  );
  // Ambiguous abbreviations share their keys, which go to the first that has no sense yet, or else to the last.
  const groups = all("[data-short]"), next = groups.find((group) => !one(":checked", group)) ?? groups.at(-1);
  return controls.find((each) => each.type !== "radio" || next.contains(each));
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  if (event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return isTyping(target) ? one("#question").focus() : showPanel(null);
  if (event.key === "Enter" ? event.shiftKey || target.matches("button, summary, a") : isTyping(target)) return;
  // By position too, since some keyboards have their digits on the shift level.
  const control = controlFor(/^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase());
  if (!control || isSending) return;
  event.preventDefault();
  if (isTyping(control)) control.focus();
  else control.click();
});

addEventListener("click", (event) => {
  // The second half of a double tap would otherwise answer an item that nobody has read.
  if (event.detail && event.target.closest("button") && event.timeStamp - shownAt < DOUBLE_TAP_MS) return event.preventDefault();
  const opener = event.target.closest("button[aria-controls]");
  if (opener) {
    clearTimeout(retryTimer);
    showPanel(document.getElementById(opener.getAttribute("aria-controls")));
  }
  if (event.target.closest("#guideline summary")) one("#guideline").dataset.chosen = true;
});

addEventListener("input", (event) => {
  if (event.target === all("[name=term]").at(-1)) addMarkedRow();
  showSenses();
  // Someone who goes on editing has not finished: the answer that was waiting to be sent is theirs to give again.
  clearTimeout(retryTimer);
  say("");
  remember();
});

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter);
});

setUp();

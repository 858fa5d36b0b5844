// Keys, saving without a reload, and keeping what was typed. The page works without this file.
const KEEP_AFTER_MS = 700, RETRY_AFTER_MS = 3000, GIVE_UP_AFTER_MS = 15000, DOUBLE_TAP_MS = 350;
// Browsers finish a request after its page has closed only up to 64 kB in all, and two can be under way.
const MAX_KEEPALIVE_BYTES = 30000;
const KEPT = 204, KEPT_APART = 202, REFUSED = 400, OUT_OF_DATE = 409;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isTyping = (element) => element.matches("textarea, input[type=text], input[type=number]");
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

// `prefilled`: the copy of its original that each field for a lay version was given to start from.
let form, shownAt, prefilled, isSending = false, keepTimer, retryTimer;
// Each form names itself and numbers its saves, so that the server can put them in order.
let pageName, edit;
// `isUnsent`: no request has the form's last change. `isStale`: the work went on elsewhere.
let isUnsent, isStale;
let lastRequest = Promise.resolve();

// Typed text stays in this browser only until the server has it. A browser may refuse to store anything.
function withStorage(action) {
  try { return action(localStorage); } catch { return null; }
}

const storeKey = () => [form.dataset.place, one("main").dataset.store, form.dataset.item, pageName].join("-");
const forget = (key) => withStorage((storage) => storage.removeItem(key));

const isPrefilled = (text) => text.value === prefilled.get(text);

function filledIn(button) {
  const data = new URLSearchParams(new FormData(form));
  if (button?.name) data.append(button.name, button.value);  // FormData does this itself only in browsers since 2023.
  if (button?.name !== "label" && prefilled.size) {
    data.delete("text");
    for (const text of all(".lay")) data.append("text", isPrefilled(text) ? "" : text.value);
  }
  data.set("page", pageName);
  data.set("edit", ++edit);
  return data;
}

// Without a body it fetches the page. The status is 0 if the server can't be reached.
function request(body, address = location.href) {
  const sent = body ? { method: "POST", body, keepalive: String(body).length < MAX_KEEPALIVE_BYTES } : {};
  return fetch(address, { ...sent, signal: AbortSignal.timeout?.(GIVE_UP_AFTER_MS) })
    .then(async (reply) => ({ status: reply.status, version: reply.headers.get("Version"), html: await reply.text() }))
    .catch(() => ({ status: 0, html: "" }));
}

// Requests go one at a time, so that typed text never arrives after the answer that it was part of.
const inTurn = (step) => (lastRequest = lastRequest.then(step, step));
const keeping = (typed) => new URLSearchParams(`${typed}&keep=`);

function say(problem) {
  Object.assign(one("#problem"), { textContent: problem, hidden: !problem });
  if (problem) one("#problem").scrollIntoView({ block: "nearest" });
}

async function keep() {
  if (!isUnsent) return;
  isUnsent = false;
  const keptForm = form, body = keeping(filledIn()), keptEdit = edit;
  const { status, version, html } = await request(body);
  if (form !== keptForm || edit !== keptEdit) return;
  if (status === KEPT || status === KEPT_APART) {
    forget(storeKey());
    if (status === KEPT) one("[name=version]").value = version;
    const wasStale = isStale;
    isStale = status === KEPT_APART;
    if (isStale !== wasStale) say(isStale ? one("main").dataset.stale : "");
    return;
  }
  isUnsent = true;
  const refusal = one("#problem", parsed(html))?.textContent;
  if (refusal) say(`${refusal} ${one("main").dataset.kept}`);
  else keepTimer = setTimeout(inTurn, RETRY_AFTER_MS, keep);
}

function remember() {
  isUnsent = true;
  withStorage((storage) => storage.setItem(storeKey(), filledIn()));
  clearTimeout(keepTimer);
  keepTimer = setTimeout(inTurn, KEEP_AFTER_MS, keep);
}

// The forms that this person's earlier pages could not deliver, each with its key and its address.
function leftBehind() {
  const { dataset } = one("main"), entries = withStorage(Object.entries) ?? [];
  return ["review", "discuss"].flatMap((place) => entries
    .filter(([key]) => key.startsWith(`${place}-${dataset.store}-`) && key !== storeKey())
    .map(([key, typed]) => ({ key, typed, address: dataset[place] })));
}

// Each names the version that it replaces, so the server decides whether it is the newer text or one to choose from.
async function deliverLeftBehind() {
  for (const { key, typed, address } of leftBehind()) {
    const { status } = await request(keeping(typed), address);
    if (status === KEPT || status === KEPT_APART) forget(key);
    else if (!status || status >= 500) return setTimeout(inTurn, RETRY_AFTER_MS, deliverLeftBehind);
  }
}

async function recover() {
  if (!leftBehind().length) return;
  setSending(true);
  await inTurn(deliverLeftBehind);
  const page = parsed((await request()).html);
  setSending(false);
  if (!edit && one("main.reviewing", page)) show(page);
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
  const { status, html } = await inTurn(() => {
    isUnsent = false;
    return request(filledIn(button));
  });
  const page = parsed(html);
  setSending(false);
  const movesOn = status === 200 || status === OUT_OF_DATE || !form.dataset.item;
  if (movesOn && one("main.reviewing", page)) return show(page);
  // A form that can have typed text stays as it is, whatever went wrong.
  isUnsent = Boolean(form.dataset.item);
  const refusal = one("#problem", page)?.textContent;
  if (refusal) {
    say(status === REFUSED ? refusal : `${refusal} ${one("main").dataset.kept}`);
    return one("#question").focus({ preventScroll: true });
  }
  say(one("main").dataset.offline);
  retryTimer = setTimeout(send, RETRY_AFTER_MS, button);
}

function show(page) {
  forget(storeKey());
  clearTimeout(keepTimer);
  const guideline = one("#guideline", page);
  if (guideline && one("#guideline")?.dataset.chosen) {
    guideline.open = one("#guideline").open;
    guideline.dataset.chosen = true;
  }
  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  document.documentElement.dir = page.documentElement.dir;
  one("main").replaceWith(one("main", page));
  scrollTo(0, 0);
  setUp();
  dispatchEvent(new Event("shown"));
}

function setUp() {
  form = one("form");
  shownAt = performance.now();
  prefilled = new Map();
  pageName = Math.random().toString(36).slice(2);
  edit = 0;
  isUnsent = isStale = false;
  for (const opener of all("button[aria-controls], button[data-original]")) opener.hidden = false;
  for (const panel of all(".panel")) panel.classList.add("scripted");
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
  if (text?.matches(".lay")) prefill((each) => !each.value);
  // Focus leaves the button, so that Enter saves instead of pressing it again.
  (text ?? one("#question")).focus({ preventScroll: !text });
  text?.setSelectionRange(text.value.length, text.value.length);
  panel?.scrollIntoView({ block: "nearest" });
}

function prefill(isWanted) {
  all(".lay").forEach((text, i) => {
    if (isWanted(text)) prefilled.set(text, (text.value = all(".part")[i].textContent));
  });
}

const senseOf = (group) => one(":checked:not([data-as-written])", group)?.value ?? group.dataset.short;

function showSenses() {
  all("[data-short]").forEach((group, i) => { all("#original mark")[i].textContent = senseOf(group); });
  prefill(isPrefilled);
}

// The writer's own text follows a change of sense, as long as it is clear which of its words are the old sense.
function changeSense(group) {
  const earlier = one("[name=ambiguous]", group), mark = all("#original mark")[all("[data-short]").indexOf(group)];
  const part = mark.closest(".part"), marks = all("mark", part), old = mark.textContent;
  const text = all(".lay")[all(".part").indexOf(part)];
  const isWritten = earlier.value && text.value && !isPrefilled(text);
  earlier.value = one(":checked", group).value;
  if (!isWritten) return;
  one("#sense-changed").hidden = false;
  const words = new RegExp(`(^|[^\\p{L}\\d])(${old.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")})(?![\\p{L}\\d])`, "giu");
  const alike = marks.filter((each) => each.textContent === old), found = [...text.value.matchAll(words)];
  if (found.length !== alike.length) return;
  const { index, 1: before, 2: written } = found[alike.indexOf(mark)], start = index + before.length;
  let sense = senseOf(group);
  if (written[0] !== old[0]) sense = sense[0].toUpperCase() + sense.slice(1);
  text.value = text.value.slice(0, start) + sense + text.value.slice(start + written.length);
}

function addMarkedRow() {
  const last = all(".marked").at(-1), row = last.cloneNode(true);
  for (const field of all("input", row)) field.value = "";
  last.after(row);
}

function controlFor(key) {
  const controls = all("[aria-keyshortcuts]").filter(
    (each) => each.getAttribute("aria-keyshortcuts").toLowerCase() === key && !each.closest(".panel:not([open]), [hidden]"),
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
  if (event.key === "Enter" ? event.shiftKey || target.matches("button, summary, a, #corrected") : isTyping(target)) return;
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
  const corrected = one("#corrected"), offered = event.target.closest("button[data-original]");
  if (offered && !isSending) {
    corrected.value = offered.dataset.original;
    corrected.dispatchEvent(new Event("input", { bubbles: true }));
    corrected.focus();
  }
  // A lay version is written for the original on the screen, so a correction is put there first.
  if (opener?.matches("[aria-controls=rewriting]") && corrected.value !== corrected.defaultValue) {
    send(one("[name=correct]"));
  } else if (opener) {
    clearTimeout(retryTimer);
    showPanel(document.getElementById(opener.getAttribute("aria-controls")));
  }
  if (event.target.closest("#guideline summary")) one("#guideline").dataset.chosen = true;
});

addEventListener("input", (event) => {
  if (event.target === all("[name=term]").at(-1)) addMarkedRow();
  if (event.target.matches("[data-short] input")) changeSense(event.target.closest("[data-short]"));
  showSenses();
  // Someone who goes on editing has not finished: the answer that was waiting to be sent is theirs to give again.
  clearTimeout(retryTimer);
  if (!isStale) say("");
  remember();
});

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter);
});

// A page that is closed or put away may never run again, so its last change can't wait for its turn.
addEventListener("pagehide", keep);
document.addEventListener("visibilitychange", () => document.hidden && keep());

setUp();
recover();

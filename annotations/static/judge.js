// A reader's page: sending an answer until it arrives, keys, long texts and the counts of a study that watches.
// It is loaded after fields.js. The page works without both.
const SLOW_MS = 1500, GIVE_UP_MS = 15000, FIRST_RETRY_MS = 1000, LAST_RETRY_MS = 10000, UNREAD_MS = 400;
const byId = (id) => document.getElementById(id);
let isSending = false, linkToFollow = null, turnedAt = -Infinity;

// Reloading or going back then asks for the current pair instead of sending the last answer again.
const forgetRequest = () => history.replaceState(null, "", location.pathname);
forgetRequest();

// Nothing if the answer may not have been stored. A page that is not ours comes from a proxy or a Wi-Fi portal.
async function post(body) {
  try {
    const reply = await fetch(location.pathname, { method: "POST", body, signal: AbortSignal.timeout(GIVE_UP_MS) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.status < 500 && page.querySelector("main.worker")) return page;
  } catch {}
}

const pause = (ms) => new Promise((resolve) => {
  setTimeout(resolve, ms);
  addEventListener("online", resolve, { once: true });
});

// The server counts an answer once, however often it is sent.
async function deliver(body) {
  for (let wait = FIRST_RETRY_MS; ; wait = Math.min(2 * wait, LAST_RETRY_MS)) {
    const page = await post(body);
    if (page) return page;
    byId("slow").hidden = true;
    byId("unsent").hidden = false;
    await pause(wait);
  }
}

addEventListener("submit", async (event) => {
  const button = event.submitter;
  if (!button || !AbortSignal.timeout) return;  // An older browser sends the form itself.
  event.preventDefault();
  if (isSending) return;
  isSending = true;
  const body = new URLSearchParams([...new FormData(event.target), [button.name, button.value]]);
  document.querySelector(".answers .primary")?.classList.remove("primary");
  button.classList.add("primary");
  const slow = setTimeout(() => { byId("slow").hidden = !byId("unsent").hidden; }, SLOW_MS);
  const page = await deliver(body);
  clearTimeout(slow);
  if (!page.getElementById("refusal")) dropDraft(event.target);
  document.title = page.title;
  document.body.replaceWith(page.body);
  prepareFields();
  scrollTo(0, 0);
  prepareTexts();
  if (byId("refusal")) byId("refusal").focus();
  else Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus({ preventScroll: true });
  forgetRequest();
  isSending = false;
  turnedAt = performance.now();
  if (linkToFollow) location.assign(linkToFollow);
});

// Leaving would drop an answer that is still on its way, so a link waits for it.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not(.jumps a)");
  if (!link || !isSending) return;
  event.preventDefault();
  linkToFollow = link.href;
});
addEventListener("pageshow", () => { linkToFollow = null; });
addEventListener("beforeunload", (event) => { if (isSending) event.preventDefault(); });

// On a page with one text, a digit picks that point of the scale in focus, or of the first one, and moves on.
function pickPoint(digit) {
  const field = document.activeElement.closest(".field") ?? document.querySelector(".field:not(:has(:checked))");
  const point = field?.querySelector(`[data-point="${digit}"]`);
  if (!point || field.querySelector('[data-point="10"]')) return;  // A 1 could be the start of a 10.
  point.click();
  const next = field.nextElementSibling?.querySelector("[name]") ?? document.querySelector("button[name=send]");
  next.focus();
}

addEventListener("keydown", (event) => {
  const choices = document.querySelectorAll("button[name=choice]");
  if (choices.length && event.target.matches("input") && event.key === "Enter") event.preventDefault();  // It would answer A.
  if (event.target.matches("textarea, input:not([type=radio])")) return;
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (performance.now() - turnedAt < UNREAD_MS) return;  // A key pressed twice must not answer a pair that has only just appeared.
  // By position too, since some keyboards have their digits on the shift level.
  const digit = /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
  if (!digit) return;
  event.preventDefault();  // The field that gets the focus must not get the digit too.
  if (!choices.length) pickPoint(digit);
  else if (!event.target.closest(".field")) choices[digit - 1]?.click();  // There, a 4 may be meant for the scale.
});

// The links between long texts lead back to where the reader was in each, as bookmarks would.
const partOf = (link) => byId(link.hash.slice(1));
const bookmarks = new WeakMap();

function markPart() {
  const links = [...document.querySelectorAll(".jumps a")];
  const current = links.findLast((link) => partOf(link).getBoundingClientRect().top < innerHeight / 2) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  return current;
}

for (const name of ["scroll", "resize"]) addEventListener(name, markPart, { passive: true });
addEventListener("click", (event) => {
  const link = event.target.closest(".jumps a");
  if (!link) return;
  event.preventDefault();
  const here = markPart(), part = partOf(link);
  bookmarks.set(partOf(here), partOf(here).getBoundingClientRect().top);
  if (link !== here && bookmarks.has(part)) scrollBy(0, part.getBoundingClientRect().top - bookmarks.get(part));
  else part.scrollIntoView();
  Object.assign(part, { tabIndex: -1 }).focus({ preventScroll: true });
});

// A long text without blank lines gets some space between its paragraphs. Its characters stay as they are.
function prepareTexts() {
  for (const text of document.querySelectorAll(".long .reading .text")) {
    if (/\n\s*\n/.test(text.textContent)) continue;
    const lines = text.textContent.match(/[^\n]*\n|[^\n]+/g) ?? [];
    text.replaceChildren(...lines.map((line) => Object.assign(document.createElement("span"), { textContent: line })));
  }
  markPart();
}

// A browser can keep a page that it was told not to store, and Back would then open a closed book again.
addEventListener("pagehide", () => document.querySelector(".closed-book #text")?.replaceChildren());
addEventListener("pageshow", (event) => { if (event.persisted && document.querySelector(".closed-book")) location.reload(); });

// Only the page of a study that watches, and says so, has these fields.
function count(name) {
  const field = document.querySelector(`[data-count][name=${name}]`);
  if (!field || isSending) return;
  field.value = Number(field.value) + 1;
  keepDraft();
}

addEventListener("copy", () => { if (!document.activeElement.matches("textarea, input[type=number]")) count("copies"); });
// Leaving is counted on coming back, because a reload or a link hides the page too.
let isAway = false, isShown = true;
addEventListener("pagehide", () => { isAway = isShown = false; });
addEventListener("pageshow", () => { isShown = true; });
document.addEventListener("visibilitychange", () => {
  if (isAway && !document.hidden) count("tab_leaves");
  isAway = document.hidden && isShown;
});

prepareTexts();

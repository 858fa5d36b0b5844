// Keys, and sending an answer until it arrives. The page works without this file.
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
  document.title = page.title;
  document.body.replaceWith(page.body);
  scrollTo(0, 0);
  Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus({ preventScroll: true });
  forgetRequest();
  isSending = false;
  turnedAt = performance.now();
  if (linkToFollow) location.assign(linkToFollow);
});

// Leaving would drop an answer that is still on its way, so a link waits for it.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !isSending) return;
  event.preventDefault();
  linkToFollow = link.href;
});
addEventListener("pageshow", () => { linkToFollow = null; });
addEventListener("beforeunload", (event) => { if (isSending) event.preventDefault(); });

addEventListener("keydown", (event) => {
  if (event.target.matches("input") && event.key === "Enter") event.preventDefault();  // It would answer A.
  if (event.target.matches("textarea") || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (performance.now() - turnedAt < UNREAD_MS) return;  // A key pressed twice must not answer a pair that has only just appeared.
  // By position too, since some keyboards have their digits on the shift level.
  const digit = /^[1-4]$/.test(event.key) ? event.key : /^Digit([1-4])$/.exec(event.code)?.[1];
  if (digit) document.getElementsByName("choice")[digit - 1]?.click();
});

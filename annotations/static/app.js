const DOUBLE_CLICK_MS = 2000, SLOW_MS = 500, PACE_MS = 10 * 60_000;

// Forms with data-confirm ask first, a double click sends a form once, and a slow one shows that it is working.
const sentAt = new WeakMap();
addEventListener("submit", (event) => {
  const form = event.target, question = form.dataset.confirm;
  if (event.timeStamp - sentAt.get(form) < DOUBLE_CLICK_MS || (question && !confirm(question))) return event.preventDefault();
  sentAt.set(form, event.timeStamp);
  setTimeout(() => event.submitter?.classList.add("working"), SLOW_MS);
});
addEventListener("pageshow", () => document.querySelector(".working")?.classList.remove("working"));

// The server refuses a small form by leading back to its page with an error, so what was typed is put back here.
// A box that must be ticked is a confirmation, and is never ticked for the user.
const keptFields = (form) => [...form.querySelectorAll("input, select, textarea")]
  .filter((field) => !field.matches("[type=hidden], [type=password], [type=file], [type=checkbox][required], [multiple]"));
const formsTo = (action) => [...document.querySelectorAll("form[method=post]")].filter((form) => form.getAttribute("action") === action);

addEventListener("submit", ({ target: form, defaultPrevented }) => {
  if (defaultPrevented) return;
  const action = form.getAttribute("action"), fields = keptFields(form).map(({ name, value, checked }) => ({ name, value, checked }));
  sessionStorage.setItem("sent", JSON.stringify({ page: location.pathname, action, place: formsTo(action).indexOf(form), fields }));
});

function refillRefusedForm() {
  const sent = JSON.parse(sessionStorage.getItem("sent"));
  sessionStorage.removeItem("sent");
  if (sent?.page !== location.pathname || !document.querySelector("main > .notice.error[role=alert]")) return;
  const form = formsTo(sent.action)[sent.place];
  for (const [place, field] of form ? keptFields(form).entries() : []) {
    const { name, value, checked } = sent.fields[place] ?? {};
    const [property, kept] = field.matches("[type=checkbox], [type=radio]") ? ["checked", checked] : ["value", value];
    if (name !== field.name || field[property] === kept) continue;
    field[property] = kept;
    for (let fold = field; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  }
}

// What was worked out from a form with data-outdates can't be confirmed once that form is edited.
addEventListener("input", (event) => {
  if (!event.target.form?.matches("[data-outdates]")) return;
  for (const each of document.querySelectorAll("[data-until-outdated]")) each.hidden = true;
  for (const each of document.querySelectorAll("[data-when-outdated]")) each.hidden = false;
});

// A <progress data-pace="NAME"> gets the time left. The clock starts at its first step, since loading a model or
// waiting for the first worker says nothing about the pace.
const paces = new Map();

function secondsLeft(bar) {
  const now = Date.now(), pace = paces.get(bar.dataset.pace);
  if (!pace || bar.value < pace.value) return void paces.set(bar.dataset.pace, { value: bar.value, steps: [] });
  if (bar.value > pace.value) pace.steps.push({ at: now, value: (pace.value = bar.value) });
  pace.steps = pace.steps.filter((step) => now - step.at < PACE_MS);
  if (pace.steps.length < 2) return;
  return (bar.max - bar.value) * (now - pace.steps[0].at) / (bar.value - pace.steps[0].value) / 1000;
}

function showTimeLeft(page) {
  for (const bar of page.querySelectorAll("progress[data-pace]")) {
    const seconds = secondsLeft(bar);
    if (!seconds) continue;
    const [unit, size] = seconds < 90 ? ["second", 1] : seconds < 90 * 60 ? ["minute", 60] : ["hour", 3600];
    const time = Math.ceil(seconds / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
    bar.after(Object.assign(page.createElement("p"), { className: "helptext", textContent: `About ${time} left at this pace.` }));
  }
}

// The element with data-live="SECONDS", and any with data-follows, keep up with the server until it drops data-live.
let pressed = false;
addEventListener("pointerdown", () => { pressed = true; });
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => { pressed = false; });

function update(region, fresh) {
  if (!fresh) return;
  const title = (details) => details.querySelector("summary").textContent;
  const unfolded = [...region.querySelectorAll("details[open]")].map(title);
  for (const details of fresh.querySelectorAll("details")) details.open ||= unfolded.includes(title(details));
  if (region.isEqualNode(fresh)) return;
  const controls = (element) => [...element.querySelectorAll("a, button, [tabindex]")];
  const focused = controls(region).indexOf(document.activeElement);
  const scrolled = [...region.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  region.replaceWith(fresh);
  controls(fresh)[focused]?.focus({ preventScroll: true });
  fresh.querySelectorAll(".scroll").forEach((each, i) => { each.scrollLeft = scrolled[i] ?? 0; });
}

// A link with data-leads-on is followed as soon as it is there.
function leadOn() {
  const link = document.querySelector("a[data-leads-on]");
  if (link) location.replace(link.href);
}

async function keepLive() {
  showTimeLeft(document);
  for (let live; (live = document.querySelector("[data-live]")); ) {
    await new Promise((resolve) => setTimeout(resolve, live.dataset.live * 1000));
    if (document.hidden) continue;
    // A redirect leads to the sign-in page.
    const html = await fetch(location.href, { redirect: "error" }).then((reply) => reply.ok && reply.text()).catch(() => null);
    document.getElementById("stale").hidden = Boolean(html);
    if (!html || pressed) continue;
    const page = new DOMParser().parseFromString(html, "text/html");
    showTimeLeft(page);
    for (const region of document.querySelectorAll("[data-live], [data-follows]")) {
      update(region, page.getElementById(region.id));
    }
  }
  leadOn();
}
keepLive();
refillRefusedForm();

// Forms with data-confirm ask first, and a double click sends a form once.
const sentAt = new WeakMap();
addEventListener("submit", (event) => {
  const form = event.target, question = form.dataset.confirm;
  if (event.timeStamp - sentAt.get(form) < 2000 || (question && !confirm(question))) return event.preventDefault();
  sentAt.set(form, event.timeStamp);
});

// The element with data-live="SECONDS", and any with data-follows, keep up with the server until it drops data-live.
let pressed = false;
addEventListener("pointerdown", () => { pressed = true; });
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => { pressed = false; });

function update(region, fresh) {
  if (!fresh || region.isEqualNode(fresh)) return;
  const controls = (element) => [...element.querySelectorAll("a, button, [tabindex]")];
  const focused = controls(region).indexOf(document.activeElement);
  const scrolled = [...region.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  region.replaceWith(fresh);
  controls(fresh)[focused]?.focus({ preventScroll: true });
  fresh.querySelectorAll(".scroll").forEach((each, i) => { each.scrollLeft = scrolled[i] ?? 0; });
}

async function keepLive() {
  for (let live; (live = document.querySelector("[data-live]")); ) {
    await new Promise((resolve) => setTimeout(resolve, live.dataset.live * 1000));
    const response = document.hidden ? null : await fetch(location.href).catch(() => null);
    if (!response?.ok) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (pressed) continue;
    for (const region of document.querySelectorAll("[data-live], [data-follows]")) {
      update(region, page.getElementById(region.id));
    }
  }
}
keepLive();

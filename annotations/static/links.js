// Keys that extend and move a link, beside review.js. Without this file the same is done by ticking.
const boxes = (side) => all("input", side);
const ticked = (side) => all("input:checked", side);

function showTicked(side) {
  one(`#chosen-${side.dataset.side}`).textContent = ticked(side).map((box) => box.nextElementSibling.textContent).join(" ");
}

function centre(side) {
  const units = one(".units", side), row = ticked(side)[0]?.parentElement;
  if (row) units.scrollTop = row.offsetTop - (units.clientHeight - row.offsetHeight) / 2;
}

function extend(side, step) {
  const chosen = ticked(side), end = step < 0 ? chosen[0] : chosen.at(-1), row = boxes(side);
  // A link has two sentences a side at most, so on two the key takes that end off again.
  if (chosen.length > 1) end.checked = false;
  else if (end && row[row.indexOf(end) + step]) row[row.indexOf(end) + step].checked = true;
}

function move(side, step) {
  const row = boxes(side), next = row[row.indexOf(ticked(side)[0]) + step];
  if (next) for (const box of row) box.checked = box === next;
}

function showSides() {
  for (const side of all("[data-side]")) {
    showTicked(side);
    centre(side);
  }
}

addEventListener("click", (event) => {
  const button = event.target.closest("[data-extend], [data-move], [data-reset]");
  if (!button || event.defaultPrevented) return;
  const side = button.closest("[data-side]"), steps = button.dataset;
  if (steps.extend) extend(side, Number(steps.extend));
  else if (steps.move) move(side, Number(steps.move));
  else for (const box of all("[data-side] input")) box.checked = box.parentElement.matches(".linked");
  showSides();
  button.dispatchEvent(new Event("input", { bubbles: true }));
});

addEventListener("change", () => all("[data-side]").forEach(showTicked));
addEventListener("shown", showSides);
document.documentElement.classList.add("keyed");
showSides();

// Keys that extend and move a link, beside review.js. Without this file the same is done by ticking.
const boxes = (side) => all("input", side);
const ticked = (side) => all("input:checked", side);
const chosen = (side) => one(`#chosen-${side.dataset.side}`);
const tickedText = (side) => ticked(side).map((box) => box.nextElementSibling.textContent).join(" ");

// The marked differences are those of the pair that the server sent, so they go from both sides when either changes.
function showTicked() {
  const sides = all("[data-side]");
  if (sides.every((side) => chosen(side).textContent === tickedText(side))) return;
  for (const side of sides) chosen(side).textContent = tickedText(side);
}

function centre(side) {
  const units = one(".units", side), row = ticked(side)[0]?.parentElement;
  if (row) units.scrollTop = row.offsetTop - (units.clientHeight - row.offsetHeight) / 2;
}

function extend(side, step) {
  const linked = ticked(side), end = step < 0 ? linked[0] : linked.at(-1), row = boxes(side);
  // A link has two sentences a side at most, so on two the key takes that end off again.
  if (linked.length > 1) end.checked = false;
  else if (end && row[row.indexOf(end) + step]) row[row.indexOf(end) + step].checked = true;
}

function move(side, step) {
  const row = boxes(side), next = row[row.indexOf(ticked(side)[0]) + step];
  if (next) for (const box of row) box.checked = box === next;
}

function showSides() {
  showTicked();
  all("[data-side]").forEach(centre);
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

addEventListener("change", showTicked);
addEventListener("shown", showSides);
document.documentElement.classList.add("keyed");
showSides();

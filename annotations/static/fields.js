// Sliders, and keeping what a reader has entered through a reload. The pages work without this file.
const draftForm = () => document.querySelector("form[data-draft]");
const draftName = (form) => `draft ${location.pathname} ${form.dataset.draft}`;
const entries = (form) => form.querySelectorAll("[name]:is(textarea, input:not([type=hidden]), [data-count])");

// A draft stays in its tab, so the next person at a shared computer can't find it. A browser may refuse to store it.
function keepDraft() {
  const form = draftForm();
  if (!form) return;
  const filled = [...entries(form)].filter((input) => input.type !== "radio" || input.checked);
  try {
    sessionStorage.setItem(draftName(form), JSON.stringify(filled.map((input) => [input.name, input.value])));
  } catch {}
}

function restoreDraft(form) {
  let draft = new Map();
  try { draft = new Map(JSON.parse(sessionStorage.getItem(draftName(form)))); } catch {}
  for (const input of entries(form)) {
    if (!draft.has(input.name)) continue;
    if (input.type === "radio") input.checked = input.value === draft.get(input.name);
    else input.value = draft.get(input.name);
    if (input.value) input.closest("details")?.setAttribute("open", "");
  }
}

function dropDraft(form) {
  try { sessionStorage.removeItem(draftName(form)); } catch {}
}

// The number field is what is sent. The slider has no handle until there is a number, so that it suggests none.
function connectSlider(slider) {
  const [range, number] = slider.querySelectorAll("input");
  const showNumber = () => {
    range.classList.toggle("unset", number.value === "");
    range.value = number.value;
  };
  const take = (value) => {
    number.value = value;
    number.dispatchEvent(new Event("input", { bubbles: true }));
  };
  number.addEventListener("input", showNumber);
  range.addEventListener("input", () => take(range.value));
  // A tap in the very middle changes nothing, and on an iPhone neither does any other tap on the track.
  range.addEventListener("click", (event) => {
    if (number.value !== "") return;
    const share = Math.min(Math.max(event.offsetX / range.offsetWidth, 0), 1);
    take(Math.round(range.max * (getComputedStyle(range).direction === "rtl" ? 1 - share : share)));
  });
  range.hidden = false;
  showNumber();
}

function prepareFields() {
  if (draftForm()) restoreDraft(draftForm());
  document.querySelectorAll(".slider").forEach(connectSlider);
}

addEventListener("input", keepDraft);
// judge.js keeps a draft until its answer has arrived. The browser sends any other form itself.
addEventListener("submit", (event) => { if (event.target.id !== "answer") dropDraft(event.target); });
prepareFields();

// Answering a page of questions by keyboard, beside review.js and fields.js. The page works without this file.
const questionFields = () => all(".field");
const radiosOf = (field) => all(".options [type=radio]", field);
const entryOf = (field) => one("textarea, [type=number]", field) ?? one(":checked", field) ?? one("input", field);
const isAnswered = (field) => Boolean(one(":checked", field) ?? one("textarea, [type=number]", field)?.value);

// The keys go to the question that has the focus, or else to the first that is open.
const currentField = () =>
  document.activeElement.closest(".field") ?? questionFields().find((each) => !isAnswered(each)) ?? questionFields()[0];

// A scale whose points are single digits has those as its keys. Other options are counted from 1.
function digitsOf(radios) {
  const points = radios.map((each) => each.dataset.point ?? "");
  return points.every((each) => /^\d$/.test(each)) ? points : [..."1234567890"].slice(0, radios.length);
}

function markCurrentField() {
  const current = currentField();
  for (const field of questionFields()) field.classList.toggle("current", field === current);
}

// Someone who is changing their answers goes through them all, and anyone else only through the open questions.
function leaveField(field, isRevising) {
  const later = questionFields().slice(questionFields().indexOf(field) + 1);
  const next = later.find((each) => isRevising || !isAnswered(each));
  (next ? entryOf(next) : one("#save")).focus();
}

function showKeys() {
  for (const radios of questionFields().map(radiosOf)) {
    digitsOf(radios).forEach((digit, place) => {
      if (digit === radios[place].dataset.point) return;
      const key = Object.assign(document.createElement("kbd"), { textContent: digit });
      key.setAttribute("aria-hidden", true);
      radios[place].parentElement.append(key);
    });
  }
  markCurrentField();
}

// It listens before review.js does, for which Enter always saves.
addEventListener("keydown", (event) => {
  const field = currentField(), digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(event.key)?.[0];
  if (!field || isSending || event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping(event.target)) {
    if (event.key !== "Enter" || event.shiftKey || field === questionFields().at(-1)) return;
    event.preventDefault();
    event.stopPropagation();
    return leaveField(field, true);
  }
  if (!digit || event.target.id === "save") return;
  const radios = radiosOf(field), radio = radios[digitsOf(radios).indexOf(digit)], wasAnswered = isAnswered(field);
  if (!radios.length) return entryOf(field).select(), entryOf(field).focus();
  if (!radio) return;
  event.preventDefault();
  radio.click();
  leaveField(field, wasAnswered);
}, { capture: true });

// The form doesn't check itself, since Skip and Undo must work while questions are open.
addEventListener("click", (event) => {
  if (event.target.closest("#save") && !form.reportValidity()) event.preventDefault();
});

addEventListener("focusin", markCurrentField);
addEventListener("input", markCurrentField);
addEventListener("shown", () => {
  prepareFields();
  showKeys();
});
showKeys();

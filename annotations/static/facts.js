// Choosing words and marking them as errors, by touch or keyboard, beside review.js.
// A mark is what the form sends: "12 30 wrong harm" covers characters 12 to 30. The server counts the characters, since
// a browser counts some of them twice.

// `chosen` is null, or the word at which the choice began and the word at which it ends. Both are in one sentence.
let marks, earlierMarks, chosen, lastChosen;

const wordsIn = (element) => all("[data-at]", element);
const sentenceOf = (word) => word.parentElement;
const sideOfWord = (word) => word.closest("[data-side]").dataset.side;
const sideOfKind = (kind) => (kind === "left-out" ? "original" : "rewrite");
const placeOf = (word) => word.dataset.at.split(" ").map(Number);
const textOf = (words) => words.map((each) => each.textContent).join("");
const asSent = ({ start, end, kind, harm }) => `${start} ${end} ${kind}${harm ? " harm" : ""}`;
const covers = (mark, side, [start, end]) => sideOfKind(mark.kind) === side && mark.start < end && start < mark.end;

function readMark(sent) {
  const [start, end, kind, harm] = sent.split(" ");
  return { start: Number(start), end: Number(end), kind, harm: Boolean(harm) };
}

function chosenWords() {
  if (!chosen) return [];
  const words = wordsIn(sentenceOf(chosen.from)), ends = [words.indexOf(chosen.from), words.indexOf(chosen.to)];
  return words.slice(Math.min(...ends), Math.max(...ends) + 1);
}

function choose(from, to = from) {
  for (const word of chosenWords()) word.classList.remove("picked");
  chosen = from ? { from, to } : null;
  for (const word of chosenWords()) word.classList.add("picked");
  one("#marking").hidden = !chosen;
  if (!chosen) return;
  lastChosen = to;
  one("#chosen").textContent = textOf(chosenWords());
  for (const row of all("[data-kind]")) row.hidden = sideOfKind(row.dataset.kind) !== sideOfWord(from);
  to.scrollIntoView({ block: "nearest" });
}

const chooseSentence = (sentence) => sentence && choose(wordsIn(sentence)[0], wordsIn(sentence).at(-1));
const isSentenceChosen = () => chosenWords().length === wordsIn(sentenceOf(chosen.from)).length;

function tap(word) {
  if (!chosen || sentenceOf(chosen.from) !== sentenceOf(word) || isSentenceChosen()) choose(word);
  else if (chosen.from === word && chosen.to === word) chooseSentence(sentenceOf(word));
  else choose(chosen.from, word);
}

// The arrows go on from the words that were chosen last, even after those have been marked.
function moveBySentence(step) {
  const sentences = all(".words-of");
  chooseSentence(sentences[lastChosen ? sentences.indexOf(sentenceOf(lastChosen)) + step : 0]);
}

function moveByWord(step, isExtending) {
  const words = wordsIn(one("#passages"));
  if (chosen && !isExtending && chosen.from !== chosen.to) return choose(chosenWords().at(step > 0 ? 0 : -1));
  const next = words[lastChosen ? words.indexOf(lastChosen) + step : 0];
  if (!next) return;
  if (!isExtending || !chosen) choose(next);
  else if (sentenceOf(next) === sentenceOf(chosen.from)) choose(chosen.from, next);
}

function markChosen(kind, harm) {
  const words = chosenWords(), place = [placeOf(words[0])[0], placeOf(words.at(-1))[1]];
  const others = marks.filter((each) => !covers(each, sideOfKind(kind), place));
  choose(null);
  changeMarks([...others, { start: place[0], end: place[1], kind, harm }]);
}

function changeMarks(changed) {
  earlierMarks.push(marks);
  saveMarks(changed);
}

function saveMarks(changed) {
  marks = changed;
  showMarks();
  form.dispatchEvent(new Event("input", { bubbles: true }));
}

// Each mark gets a row under its passage, in which it can be changed or removed.
function rowFor(mark, words) {
  const row = one("#mark-row").content.firstElementChild.cloneNode(true), harm = one("input", row);
  one("strong", row).textContent = one(`#kind-${mark.kind}`).textContent;
  one("bdi", row).textContent = textOf(words);
  row.dataset.place = `${mark.start} ${mark.kind}`;
  row.append(Object.assign(document.createElement("input"), { type: "hidden", name: "marks", value: asSent(mark) }));
  harm.checked = mark.harm;
  harm.addEventListener("change", () => {
    changeMarks(marks.map((each) => (each === mark ? { ...mark, harm: harm.checked } : each)));
    one(`[data-place="${row.dataset.place}"] input`).focus();
  });
  one("button", row).addEventListener("click", () => {
    changeMarks(marks.filter((each) => each !== mark));
    one("#question").focus({ preventScroll: true });
  });
  return row;
}

function showMarks() {
  const words = wordsIn(one("#passages"));
  for (const row of all(".mark-row")) row.remove();
  for (const word of words) word.classList.remove("faulty", "harmful");
  for (const mark of [...marks].sort((a, b) => a.start - b.start)) {
    const marked = words.filter((word) => covers(mark, sideOfWord(word), placeOf(word)));
    for (const word of marked) word.classList.add(mark.harm ? "harmful" : "faulty");
    (marked[0]?.closest("[data-side]") ?? one("#marks")).append(rowFor(mark, marked));
  }
  one("#unmark").hidden = !earlierMarks.length;
  showWayToSave();
}

const undecidedFacts = () => all(".key-fact").filter((each) => !one(":checked", each));

function keepTheRest() {
  for (const fact of undecidedFacts()) one("[value=kept]", fact).checked = true;
  form.dispatchEvent(new Event("input", { bubbles: true }));
}

function showWayToSave() {
  const hasErrors = marks.length > 0 || Boolean(one("#key-facts :checked:not([value=kept])"));
  one("[value=faultless]").hidden = hasErrors;
  one("[value=faulty]").hidden = !hasErrors;
  if (one("#rest-kept")) one("#rest-kept").hidden = !hasErrors || !undecidedFacts().length;
}

function setUpMarking() {
  if (!one("#marking")) return;
  marks = all("#marks input").map((each) => readMark(each.value));
  earlierMarks = [];
  chosen = lastChosen = null;
  one("#marks").replaceChildren();
  for (const unscripted of all("#passages noscript")) unscripted.remove();
  one("#how").hidden = false;
  showMarks();
}

addEventListener("click", (event) => {
  const { target } = event;
  if (!one("#marking") || isSending || event.defaultPrevented) return;
  const word = target.closest("[data-at]"), kind = target.closest("[data-kind] button");
  if (word) tap(word);
  else if (kind) markChosen(kind.parentElement.dataset.kind, "harm" in kind.dataset);
  else if (target.closest("#whole")) chooseSentence(sentenceOf(chosen.from));
  else if (target.closest("#cancel")) choose(null);
  else if (target.closest("#unmark")) saveMarks(earlierMarks.pop());
  else if (target.closest("#rest-kept")) keepTheRest();
  else return;
  // Focus leaves the button or the field, so that the arrows choose words and Enter saves.
  one("#question").focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!one("#marking") || isSending || isTyping(target) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") return choose(null);
  if (key.toLowerCase() === "f" && one("#key-facts")) {
    choose(null);
    const fact = undecidedFacts()[0] ?? one(".key-fact");
    return (one(":checked", fact) ?? one("[type=radio]", fact)).focus();
  }
  if (!key.startsWith("Arrow") || target.matches("[type=radio]")) return;
  event.preventDefault();
  if (key === "ArrowDown" || key === "ArrowUp") return moveBySentence(key === "ArrowDown" ? 1 : -1);
  const isRightToLeft = getComputedStyle(one(".words-of")).direction === "rtl";
  moveByWord((key === "ArrowRight") !== isRightToLeft ? 1 : -1, event.shiftKey);
});

addEventListener("input", () => one("#marking") && showWayToSave());
addEventListener("shown", setUpMarking);
setUpMarking();

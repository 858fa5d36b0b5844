// Shortcuts only: the page works without this file.
const form = document.querySelector("form");
let sentAt = -Infinity;

// Reloading or going back then asks for the current pair instead of sending the last answer again.
history.replaceState(null, "", location.pathname);

form.addEventListener("submit", (event) => {
  // Ignore a double tap, but allow another try on a poor connection.
  if (event.timeStamp - sentAt < 1000) return event.preventDefault();
  sentAt = event.timeStamp;
  event.submitter?.classList.add("primary");
});

addEventListener("keydown", (event) => {
  if (event.target.matches("input") && event.key === "Enter") event.preventDefault();  // It would answer A.
  if (event.target.matches("textarea") || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // By position too, since some keyboards have their digits on the shift level.
  const digit = /^[1-4]$/.test(event.key) ? event.key : /^Digit([1-4])$/.exec(event.code)?.[1];
  if (digit) form.elements.choice[digit - 1].click();
});

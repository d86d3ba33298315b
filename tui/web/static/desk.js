// Comforts for the task page, which works without them. The script saves the draft while a person types, shows how a
// value will be sent, and posts the form itself, so that it can wait out a bad network and keep the scroll positions.
// Posting a form twice is safe, because the server ignores one from an older page.
"use strict";

const SPELL_AFTER_MS = 400, SAVE_AFTER_MS = 2000, ACTIVE_EVERY_MS = 20000;
const SLOW_AFTER_MS = 2500, GIVE_UP_AFTER_MS = 15000, RETRY_AFTER_MS = 1500;
const PANES = ["request", "rules", "responses"];

const desk = () => document.getElementById("desk");
let shownAt = performance.now(), savedAt = shownAt, saveTimer, busy = false;

// Returns what this button would post. `seconds` is the time for which the person has had this page.
function fields(action) {
  const body = new URLSearchParams(new FormData(desk()));
  body.set("do", action);
  body.set("seconds", ((performance.now() - shownAt) / 1000).toFixed(3));
  return body;
}

function post(body, keepalive = false) {
  return fetch(location.pathname, { method: "POST", body, keepalive, signal: AbortSignal.timeout(GIVE_UP_AFTER_MS) });
}

async function save(leaving = false) {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const form = desk();
  if (busy || !form) return;
  savedAt = performance.now();
  try {
    const spellings = await (await post(fields("save"), leaving)).json();
    if (saveTimer) return; // the text has changed again
    for (const output of form.querySelectorAll("output")) {
      const spelling = spellings[output.htmlFor.value], text = spelling ? `${form.dataset.sentAs} ${spelling}` : "";
      if (output.value !== text) output.value = text;
    }
  } catch {
    // The text is still in the form, and the next button sends it again.
  }
}

async function send(action) {
  const form = desk(), body = fields(action);
  const slow = setTimeout(() => (document.getElementById("network").textContent = form.dataset.waiting), SLOW_AFTER_MS);
  busy = true;
  form.setAttribute("aria-busy", "true");
  for (;;) {
    try {
      const response = await post(body);
      if (![429, 502, 503, 504].includes(response.status)) {
        show(await response.text(), response);
        break;
      }
    } catch {
      // The network or the server is down.
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER_MS));
  }
  clearTimeout(slow);
}

function show(html, response) {
  const page = new DOMParser().parseFromString(html, "text/html");
  if (response.redirected && !page.getElementById("desk")) return location.assign(response.url);
  const scrolled = PANES.map((id) => [id, document.getElementById(id).scrollTop]);
  const pageScroll = scrollY;
  document.title = page.title;
  document.body.replaceWith(page.body);
  for (const [id, top] of scrolled) document.getElementById(id)?.scrollTo(0, top);
  scrollTo(0, pageScroll);
  const target = document.querySelector("[autofocus]");
  target?.focus({ preventScroll: true });
  if (target?.id === "latest") target.scrollIntoView();
  else (target?.closest(".tool") ?? target)?.scrollIntoView({ block: "nearest" });
  if (target?.matches("input, select")) target.scrollIntoView({ block: "nearest" });
  shownAt = savedAt = performance.now();
  busy = false;
}

document.addEventListener("submit", (event) => {
  if (event.target !== desk() || event.submitter?.name !== "do" || event.submitter.hasAttribute("formaction")) return;
  event.preventDefault();
  if (!busy) send(event.submitter.value);
});

// The second click of a double click may land on a button of the next page.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

document.addEventListener("input", (event) => {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, event.target.matches(".entry:has(output) input") ? SPELL_AFTER_MS : SAVE_AFTER_MS);
});

document.addEventListener("change", (event) => {
  if (event.target.name === "tool") event.target.labels[0].nextElementSibling.scrollIntoView({ block: "nearest" });
});

// Enter on a tool goes into its form, and never sends it.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.name === "tool") {
    event.preventDefault();
    event.target.checked = true;
    event.target.labels[0].nextElementSibling.querySelector("input, select, button").focus();
  }
});

// A person who is reading or scrolling is not idle.
for (const name of ["keydown", "pointerdown", "pointermove", "wheel"]) {
  document.addEventListener(name, () => performance.now() - savedAt > ACTIVE_EVERY_MS && save(), { passive: true });
}

document.addEventListener("visibilitychange", () => document.hidden && saveTimer && save(true));
addEventListener("pageshow", (event) => event.persisted && location.reload());

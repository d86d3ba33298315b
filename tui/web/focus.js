// Keyboard, mouse and clipboard, as a browser's user expects them.
const keyboard = () => document.querySelector(".xterm-helper-textarea");

// The terminal takes the keyboard as soon as it shows, so that nobody has to know to click it first.
new MutationObserver(() => {
  if (page.notice) return keyboard()?.blur();
  if (phone) keyboard().inputMode = "none";
  keyboard().focus();
}).observe(document.body, { attributeFilter: ["data-notice"] });

// An event that is stopped here never reaches the terminal, which would take it from the browser.
function keepFromTerminal(kind, when) {
  addEventListener(kind, (event) => when(event) && event.stopPropagation(), true);
}

keepFromTerminal("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey ? event.key.toLowerCase() : null;
  if (shortcut === "c") line?.send(JSON.stringify(["stdin", "\x03"]));
  return event.key === "F5" || ["c", "v", "r", "l", "+", "-", "=", "0"].includes(shortcut);
});

// The app tells a repeat by its timing, which a slow network changes. The browser knows.
function dropRepeats(kind, isRepeat) {
  keepFromTerminal(kind, (event) => {
    if (page.notice || !isRepeat(event)) return false;
    event.preventDefault();
    return true;
  });
}

dropRepeats("keydown", (event) => event.repeat && event.key === "Enter");
if ("study" in page) dropRepeats("mousedown", (event) => event.detail > 1);

// navigator.clipboard is missing over plain HTTP.
fromApp.addEventListener("copy", ({ detail }) => {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", detail);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, true);
  document.execCommand("copy");
  removeEventListener("copy", fill, true);
});

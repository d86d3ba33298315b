// The terminal takes the keyboard as soon as it exists, so that nobody has to know to click it first.
new MutationObserver((_, observer) => {
  const input = document.querySelector("body.-first-byte .xterm-helper-textarea");
  if (input) {
    input.focus();
    observer.disconnect();
  }
}).observe(document.documentElement, { subtree: true, attributeFilter: ["class"] });

// Small screens and fingers. A tap needs nothing here: the browser makes a click of it.
const terminal = document.querySelector(".textual-terminal");

// The largest type that gives 48 columns, whichever way a phone is held. A cell is 0.6 of the size wide.
const shortSide = phone ? Math.min(screen.width, screen.height) : innerWidth;
const fontSize = Math.max(12, Math.min(16, Math.floor(shortSide / 48 / 0.06) / 10));
terminal.dataset.fontSize = fontSize;

// A drag turns the wheel where it began. One notch scrolls two lines, so the text follows the finger.
const notch = 2 * 1.2 * fontSize;
let drag;
terminal.addEventListener("touchstart", ({ touches: [{ clientX, clientY }] }) => {
  drag = { clientX, clientY, reached: clientY };
});
terminal.addEventListener("touchmove", ({ touches, target }) => {
  while (touches.length === 1 && Math.abs(drag.reached - touches[0].clientY) >= notch) {
    const deltaY = Math.sign(drag.reached - touches[0].clientY);
    drag.reached -= deltaY * notch;
    target.dispatchEvent(new WheelEvent("wheel", { ...drag, deltaY, deltaMode: 1, bubbles: true, cancelable: true }));
  }
});

if (phone) {
  // The on-screen keyboard comes up only for a field. iOS wants a touch for that, so a tap on the field asks again.
  const askForKeyboard = () => {
    keyboard().blur();
    keyboard().focus();
  };
  fromApp.addEventListener("typing", ({ detail }) => {
    keyboard().inputMode = detail ? "text" : "none";
    askForKeyboard();
  });
  terminal.addEventListener("mouseup", askForKeyboard, true);

  // iOS lays its keyboard over the page, where Android shrinks the page.
  visualViewport.addEventListener("resize", () => {
    terminal.style.height = `${visualViewport.height * visualViewport.scale}px`;
    dispatchEvent(new Event("resize"));
  });
}

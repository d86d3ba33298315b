// Steps through the slides with the left and right arrows, or with a clicker, which sends Page Up and Page Down.
const RELATIONS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "prev", PageUp: "prev" };

addEventListener("keydown", (event) => {
  const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const link = document.querySelector(`a[rel="${RELATIONS[event.key]}"]`);
  if (link && !isModified && !event.target.closest(".scrolls")) {  // in a wide table, the arrows scroll
    event.preventDefault();
    link.click();
  }
});

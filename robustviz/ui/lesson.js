// Arrow keys and a presenter's clicker turn a lesson's pages, once the player has no frame left.
window.rvLessonKeys ??= (event) => {
  const way = { ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back" }[event.key];
  const typing = event.target.closest?.("input, textarea, canvas, [role=slider], [role=tab]");
  const button = document.querySelector(`.st-key-lesson-${way} button`);
  if (!button || typing || event.defaultPrevented || event.altKey) return;
  event.preventDefault();
  button.click();
};
addEventListener("keydown", window.rvLessonKeys);

// A key presses the button or link that names it, or moves to the field. Escape leaves a field.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  // A key that is held down must not decide the whole queue.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !(target instanceof HTMLElement)) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement) || !control.offsetParent) return;
  event.preventDefault();
  if (control.matches("a, button")) control.click();
  else control.focus();
});

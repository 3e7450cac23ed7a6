// Keeps what is typed into a form in the browser, until the form is sent or the text is discarded.
document.querySelectorAll("form[data-draft]").forEach((form) => {
  const key = `draft of ${form.getAttribute("data-draft")}`;
  const fields = /** @type {HTMLInputElement[]} */ (Array.from(form.querySelectorAll("[data-kept]")));
  const shown = fields.map((field) => field.value);
  const note = form.querySelector(".restored");
  if (!note) return;
  // The browser's own memory of the form would bring back text that has been sent.
  form.setAttribute("autocomplete", "off");
  const updatePreview = () => form.querySelectorAll("button").forEach((one) => one.id === "update" && one.click());

  /** @type {Record<string, string>} */
  const draft = JSON.parse(localStorage.getItem(key) || "{}");
  const restored = fields.filter((field) => field.name in draft && draft[field.name] !== field.value);
  restored.forEach((field) => (field.value = draft[field.name]));
  note.toggleAttribute("hidden", restored.length === 0);
  if (restored.length) updatePreview();

  form.addEventListener("input", () => {
    const edits = fields.filter((field, at) => field.value !== shown[at]).map((field) => [field.name, field.value]);
    if (edits.length) localStorage.setItem(key, JSON.stringify(Object.fromEntries(edits)));
    else localStorage.removeItem(key);
  });
  form.addEventListener("sent", () => localStorage.removeItem(key));
  form.addEventListener("reset", () => {
    localStorage.removeItem(key);
    note.toggleAttribute("hidden", true);
    // The fields are reset only after this event.
    setTimeout(updatePreview);
  });
});

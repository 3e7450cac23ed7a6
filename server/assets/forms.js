// Sends forms without leaving the page, so that a mistake costs neither the text nor the place.
{
  /** @typedef {{error: string, field?: string, rest?: number[]}} Problem */

  /**
   * Shows the problem beside its field, or else beside the form's buttons.
   * @param {HTMLFormElement} form
   * @param {Problem} problem
   */
  const showMistake = (form, { error, field }) => {
    const message = document.createElement("span");
    message.className = "mistake sentence";
    message.setAttribute("role", "alert");
    message.textContent = `${error}.`;
    const control = form.elements.namedItem(field || "");
    const isField = control instanceof HTMLElement;
    const place = (isField && control.closest("label")) || form.querySelector(".mistakes") || form;
    place.append(message);
    if (isField) {
      control.setAttribute("aria-invalid", "true");
      control.focus({ preventScroll: true });
    }
    return message;
  };

  /**
   * @param {HTMLFormElement} form
   * @param {URL} next
   */
  const goOn = (form, next) => {
    form.dispatchEvent(new Event("sent"));
    if (next.pathname === location.pathname) {
      // A reload keeps the scroll position, and adds no step to the browser's history.
      history.replaceState(null, "", next);
      location.reload();
    } else if ("replace" in form.dataset) {
      location.replace(next);
    } else {
      location.assign(next);
    }
  };

  /** @param {string} html A page whose preview is newer than this page's. */
  const showPreview = (html) => {
    const preview = new DOMParser().parseFromString(html, "text/html").querySelector(".preview");
    document.querySelectorAll(".preview").forEach((old) => old.replaceWith(preview || old));
  };

  /**
   * @param {HTMLFormElement} form
   * @param {string} address
   * @param {URLSearchParams} body
   */
  const send = async (form, address, body) => {
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    form.querySelectorAll(".mistake").forEach((old) => old.remove());
    form.querySelectorAll("[aria-invalid]").forEach((old) => old.removeAttribute("aria-invalid"));
    /** @type {Problem | undefined} */
    let problem;
    let status = 0;
    try {
      const answer = await fetch(address, { method: "POST", body, headers: { accept: "application/json" } });
      status = answer.status;
      // The form stays busy until the next page has come.
      if (status === 204) return goOn(form, new URL(answer.headers.get("location") || "", location.href));
      if (answer.ok) showPreview(await answer.text());
      else problem = await answer.json();
    } catch (_) {
      problem = { error: "the server did not answer, so this may not have been done" };
    }
    form.removeAttribute("aria-busy");
    if (!problem) return;

    const message = showMistake(form, problem);
    const { rest } = problem;
    if (rest && form.dataset.rest) {
      const offer = Object.assign(document.createElement("button"), { type: "button", textContent: form.dataset.rest });
      offer.addEventListener("click", () => {
        body.set("rest", rest.join());
        send(form, address, body);
      });
      message.append(offer);
    }
    if (status === 401) {
      const href = `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
      message.append(Object.assign(document.createElement("a"), { href, textContent: "Sign in" }));
    }
    message.scrollIntoView({ block: "nearest" });
  };

  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    const button = submitter instanceof HTMLButtonElement ? submitter : document.createElement("button");
    // Only a form that changes something has a key.
    if (!(form instanceof HTMLFormElement) || !form.elements.namedItem("form_key") || button.formMethod === "dialog") return;
    event.preventDefault();
    const body = new URLSearchParams();
    new FormData(form).forEach((value, name) => body.append(name, String(value)));
    if (button.name) body.append(button.name, button.value);
    // A field that is called `action` hides the form's property.
    send(form, button.getAttribute("formaction") || form.getAttribute("action") || "", body);
  });

  // The second click of a double click may land on the next finding's page.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
  });

  // A filter takes effect at once, together with all that is typed in its form.
  document.addEventListener("change", ({ target }) => {
    const isControl = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (isControl && "applies" in target.dataset && target.form) target.form.requestSubmit();
  });

  // A page that the browser kept for Back shows old findings, under filters that were changed to leave it.
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  // What the last form did is said once, and is no part of an address that someone copies.
  const address = new URL(location.href);
  if (address.searchParams.has("chosen")) {
    ["done", "chosen"].forEach((name) => address.searchParams.delete(name));
    history.replaceState(null, "", address);
  }
}

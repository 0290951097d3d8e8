// Tab visits a page's main stops. The arrow keys visit every stop, the lesser ones too.
(() => {
  const STOPS = "a[href], button, summary, input, select, [tabindex='0']";
  // Elsewhere the arrows already move a slider, scroll a box or edit text.
  const STEPS_FROM = "a[href], button, summary";
  const LESSER = `
    .bd-sidebar-primary :is(a:not(.current), button, summary),
    .article-header-buttons button:not(.dropdown-item, .secondary-toggle),
    article :is(a[href*="#term-"], a.image-reference, .copybtn, .cell summary)`;

  const hint = document.createElement("div");
  hint.className = "key-hint";
  hint.textContent = "Tab visits the main stops. ← and → visit every link and button.";

  // Says whether there was a stop to move to.
  function step(from, direction) {
    const region = from.closest("dialog") ?? document;
    const stops = [...region.querySelectorAll(STOPS)];
    if (direction < 0) stops.reverse();
    // A hidden or disabled stop refuses the focus.
    for (const stop of stops.slice(stops.indexOf(from) + 1)) {
      if (stop.matches("[type=radio]:not(:checked)")) continue;
      stop.focus();
      if (document.activeElement !== from) return true;
    }
    return false;
  }

  function directionsFrom(stop) {
    // Where the arrows are taken, Tab must not pass over what only they could reach.
    if (!stop.matches(STEPS_FROM)) return { Tab: 1 };
    const inList = stop.closest(".bd-docs-nav, .bd-toc-nav");
    return { ArrowLeft: -1, ArrowRight: 1, ...(inList && { ArrowUp: -1, ArrowDown: 1 }) };
  }

  document.addEventListener("keydown", (event) => {
    const { target, key, altKey, ctrlKey, metaKey, shiftKey } = event;
    if (altKey || ctrlKey || metaKey || shiftKey || !target.matches(STOPS)) return;
    const direction = directionsFrom(target)[key];
    if (direction && step(target, direction)) event.preventDefault();
  });

  document.addEventListener("focusin", ({ target }) => {
    // A drawer would cover a hint that lay outside it.
    if (target.matches(`:is(${STEPS_FROM}):focus-visible`))
      (target.closest("dialog") ?? document.body).append(hint);
  });
  document.addEventListener("focusout", () => hint.remove());

  function addSkipToExplorer(skip) {
    const control = document.querySelector(".explorer :is([type=range], select, :checked)");
    if (!control) return;
    const shortcut = skip.cloneNode(true);
    shortcut.removeAttribute("id");
    shortcut.firstElementChild.textContent = "Skip to the first figure with controls";
    shortcut.onclick = (event) => {
      event.preventDefault();
      control.focus();
    };
    skip.after(shortcut);
  }

  addEventListener("load", () => {
    const skip = document.getElementById("pst-skip-link");
    addSkipToExplorer(skip);
    skip.firstElementChild.setAttribute("aria-description", hint.textContent);
    for (const stop of document.querySelectorAll(LESSER)) stop.tabIndex = -1;
  });
})();

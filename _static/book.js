// Settings for MathJax, and small repairs to the theme.
// Scripts load in any order, so the others use these two names only after the page loads.
const PHONE = matchMedia("(max-width: 540px)");

// Settles when the maths is typeset, after which nothing moves the text.
const pageIsSet = new Promise((done) => addEventListener("load", done)).then(
  () => window.MathJax?.startup?.promise,
);

// This event comes just before the deferred MathJax script reads its settings.
document.addEventListener("readystatechange", () => {
  if (document.readyState !== "interactive" || !window.MathJax) return;
  // Centring leaves a gap as wide as the equation's number, which a phone cannot spare.
  if (PHONE.matches) MathJax.chtml = { displayAlign: "left" };
});

// The theme leaves its drawer of contents open over the section that was chosen.
document.addEventListener("click", ({ target }) =>
  target.closest("dialog a[href]")?.closest("dialog").close(),
);

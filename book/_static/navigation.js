// Mends two taps that the theme and its extensions get wrong.
"use strict";

// On a phone the theme shows the contents in a dialog, and leaves it over the page after a link is followed.
document.addEventListener("click", (event) => {
  event.target.closest?.("dialog a[href]")?.closest("dialog").close();
});

// A solution's bar folds and unfolds it, but sphinx-togglebutton throws an error if the click is on the bar's
// link to the exercise. So that click is caught on its way down. The link fills most of the bar, and a reader
// who taps it on a folded solution wants the solution. Once that is open, the link leads to the exercise.
document.addEventListener("click", (event) => {
  const link = event.target.closest?.(".toggle > .admonition-title a");
  if (!link) return;
  event.stopPropagation();
  const solution = link.closest(".toggle");
  if (solution.classList.contains("toggle-hidden")) {
    event.preventDefault();
    solution.querySelector(".toggle-button").click();
  }
}, { capture: true });

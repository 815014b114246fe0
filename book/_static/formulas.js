// Most formulas lie in closed folds, so each is typeset when its fold opens, or when the page is printed.
"use strict";

function typesetOpenFormulas() {
  const folded = "details:not([open]) > :not(summary)";
  const due = [...document.querySelectorAll(".math:not(:has(mjx-container))")].filter((e) => !e.closest(folded));
  if (due.length) window.MathJax?.typeset?.(due);
}

addEventListener("DOMContentLoaded", () => {
  const startup = window.MathJax?.startup;
  if (startup?.promise) startup.promise = startup.promise.then(typesetOpenFormulas);
  document.addEventListener("toggle", typesetOpenFormulas, true);
  addEventListener("beforeprint", typesetOpenFormulas); // after print.js has opened the folds
});

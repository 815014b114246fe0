// Most formulas lie in closed folds, so each is typeset when its fold opens, or when the page is printed.
"use strict";

function typesetOpenFormulas() {
  const folded = "details:not([open]) > :not(summary)";
  const due = [...document.querySelectorAll(".math:not(:has(mjx-container))")].filter((e) => !e.closest(folded));
  if (due.length) window.MathJax?.typeset?.(due);
}

// A link to a folded step opens its folds. Typesetting moves the step, so the scroll comes after that.
function showTarget() {
  const id = decodeURIComponent(location.hash.slice(1));
  const target = document.getElementById(id);
  if (!target && document.getElementById(`claim-${id}`)) location.replace(`#claim-${id}`); // a claim's bare id
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  typesetOpenFormulas();
  return target;
}

addEventListener("DOMContentLoaded", () => {
  const startup = window.MathJax?.startup;
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  if (startup?.promise) {
    startup.promise = startup.promise.then(showTarget).then(async (target) => {
      if (!target || isReturn) return;
      await document.fonts.ready;
      target.scrollIntoView({ behavior: "instant" });
    });
  }
  addEventListener("hashchange", () => showTarget()?.scrollIntoView({ behavior: "instant" }));
  document.addEventListener("toggle", typesetOpenFormulas, true);
  addEventListener("beforeprint", typesetOpenFormulas); // after print.js has opened the folds
});

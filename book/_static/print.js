// Readies a page for paper, and puts it back afterwards. print.css has the rest.
"use strict";

addEventListener("beforeprint", () => {
  // Paper cannot be unfolded, so proofs, abbreviations and tables are printed open. Code, the records of the
  // checks and a claim's source stay as the reader has them, since they would bury the argument.
  const asides = "details.hide, .step details, .claim details:has(> div > .highlight)";
  const folds = [...document.querySelectorAll("article details:not([open])")].filter((fold) => !fold.matches(asides));
  for (const fold of folds) fold.open = true;

  // A browser prints no background, so the dark theme would give pale text on white.
  const { dataset } = document.documentElement;
  const theme = dataset.theme;
  dataset.theme = "light";

  addEventListener("afterprint", () => {
    for (const fold of folds) fold.open = false;
    dataset.theme = theme;
  }, { once: true });
});

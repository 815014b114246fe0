// Orders the results of a search, and marks the match on the page that a result leads to.
//
// Sphinx finds the pages, but drops the "2" of "Theorem 2" and the "D" of "Appendix D", and scores a word in
// folded code as it does a definition. So its results are ordered by where each page has the whole phrase.
// book/_ext/searching.py writes the pages' text, as PAGE_TEXTS, for the search page alone.
(() => {
  "use strict";

  // Where a result can have the phrase, from the worst place to the best.
  const PLACES = ["nowhere", "prose", "glossary", "opening", "heading", "API name", "title"];
  const POINTS_PER_PLACE = 1000; // more than any score of Sphinx's, so that those only break ties
  const GLOSSARY = "symbols"; // the page that defines the book's terms
  // A mark would stop a formula from being typeset, and the explorers and controls rewrite their own text.
  const UNMARKED = ".math, mjx-container, svg, script, style, button, .headerlink, .explorer, .proof-panel";

  const LETTER = String.raw`[\p{Letter}\p{Number}]`;
  const wordsOf = (text) => text.match(new RegExp(`${LETTER}+`, "gu")) ?? [];

  // The words in order and whole, so that "Appendix D" is not found in "the appendix does".
  function phrasePattern(query) {
    const phrase = wordsOf(query).join(String.raw`[\s\p{Punctuation}]+`);
    return new RegExp(`(?<!${LETTER})${phrase}(?!${LETTER})`, "giu");
  }

  // Any word that begins with one of the stems.
  const stemPattern = (stems) => new RegExp(`(?<!${LETTER})(?:${stems.join("|")})${LETTER}*`, "giu");

  // The query's words as Sphinx looks for them, cut to what the text has: "entropies" gives "entrop".
  function stemsOf(query) {
    const stemmer = new Stemmer();
    const words = wordsOf(query.toLowerCase()).filter((word) => word.length > 1 && !stopwords.includes(word));
    return words.map((word) => stemmer.stemWord(word).replace(/i$/, ""));
  }

  function score([page, title, anchor, apiDescription, sphinxScore], query) {
    const points = (place, tieBreak) => PLACES.indexOf(place) * POINTS_PER_PLACE + tieBreak;
    const phrase = phrasePattern(query);
    const has = (text) => text.search(phrase) >= 0;
    if (apiDescription) {
      const isNamed = `.${title}`.toLowerCase().endsWith(`.${query.toLowerCase()}`);
      return points(isNamed ? "API name" : "nowhere", sphinxScore);
    }
    // Of several headings, the earliest in the book is the likeliest to introduce the term.
    const earliness = Object.keys(PAGE_TEXTS).reverse().indexOf(page) + 1;
    if (anchor) return has(title.split(" > ").at(-1)) ? points("heading", earliness) : points("nowhere", sphinxScore);

    const { headings, opening, prose } = PAGE_TEXTS[page];
    if (has(title)) return points("title", sphinxScore);
    if (has(headings)) return points("heading", earliness - 0.5); // after a link straight to the heading
    // Several chapters may open with a mention of one appendix. It matters most to the one that has it first.
    if (has(opening)) return points("opening", POINTS_PER_PLACE / (2 + opening.search(phrase)));
    if (has(prose)) return points(page === GLOSSARY ? "glossary" : "prose", prose.match(phrase).length);
    return points("nowhere", sphinxScore);
  }

  function orderResults(results, query) {
    Scorer.score = (result) => score(result, query);
    const stems = stemsOf(query).join(" ");
    // Sphinx hands the words on in localStorage, where only the first page to open finds them, and where
    // its own marks would break formulas. The address of each result carries them instead.
    new MutationObserver(() => {
      localStorage.removeItem("sphinx_highlight_terms");
      for (const link of results.querySelectorAll("li > a")) link.search = new URLSearchParams({ mark: query, stems });
    }).observe(results, { childList: true, subtree: true });
  }

  // Wraps each match in the class that the theme colours and that Escape clears. Returns the marks.
  function mark(article, pattern) {
    const walker = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter((text) => !text.parentElement.closest(UNMARKED))) {
      // From the last to the first, since a mark cuts the text short.
      for (const match of [...text.data.matchAll(pattern)].reverse()) {
        const range = new Range();
        range.setStart(text, match.index);
        range.setEnd(text, match.index + match[0].length);
        range.surroundContents(Object.assign(document.createElement("span"), { className: "highlighted" }));
      }
    }
    return [...article.querySelectorAll("span.highlighted")];
  }

  function unfold(element) {
    for (let parent = element; parent; parent = parent.parentElement) {
      if (parent.matches("details")) parent.open = true;
      if (parent.matches(".toggle-hidden")) parent.querySelector(".toggle-button").click();
    }
  }

  async function showMatches(query, stems) {
    // Typesetting moves everything down the page, so it comes before the scroll.
    await window.MathJax?.startup?.promise;
    const article = document.querySelector("article.bd-article");
    let marks = mark(article, phrasePattern(query));
    if (!marks.length && stems.length) marks = mark(article, stemPattern(stems));

    // A result with an anchor has its own place on the page, and after Back the reader has theirs.
    const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
    if (!marks.length || location.hash || isReturn) return;
    const first = marks.find((found) => !found.closest("details:not([open]), .toggle-hidden, pre")) ?? marks[0];
    unfold(first);
    await document.fonts.ready;
    first.scrollIntoView({ block: "center", behavior: "instant" });
  }

  const parameters = new URLSearchParams(location.search);
  const [query, marked] = ["q", "mark"].map((name) => parameters.get(name)?.trim() ?? "");

  // This script comes before Sphinx's, so its listener runs before the search does.
  document.addEventListener("DOMContentLoaded", () => {
    const results = document.getElementById("search-results");
    if (results && wordsOf(query).length) orderResults(results, query);
  });
  if (wordsOf(marked).length) addEventListener("load", () => showMatches(marked, wordsOf(parameters.get("stems") ?? "")));
})();

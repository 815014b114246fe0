// Orders the results of a search, quotes each, and marks the match on the page that a result leads to.
//
// Sphinx finds the pages, but drops the "2" of "Theorem 2" and the "D" of "Appendix D", and scores a word in
// folded code as it does a definition. So its results are ordered by where each page has the whole phrase.
// It has no formulas and keeps accents, so the pages that it misses for those reasons are added.
// book/_ext/searching.py writes the pages' text, as PAGE_TEXTS, for the search page alone.
(() => {
  "use strict";

  // Where a result can have the phrase, from the worst place to the best.
  const PLACES = ["nowhere", "prose", "glossary", "opening", "heading", "API name", "title", "symbol"];
  const POINTS_PER_PLACE = 1000; // more than any score of Sphinx's, so that those only break ties
  const GLOSSARY = "symbols"; // the page that defines the book's terms
  // A mark would stop a formula from being typeset, and the explorers and controls rewrite their own text.
  const UNMARKED = ".math, mjx-container, svg, script, style, button, .headerlink, .explorer, .proof-panel";
  const [BEFORE, AFTER] = [70, 130]; // characters of a quotation, around its match
  const GREEK = {
    alpha: "α", beta: "β", gamma: "γΓ", delta: "δΔ", epsilon: "ε", eta: "η", theta: "θΘ", kappa: "κ", lambda: "λΛ", mu: "μ",
    nu: "ν", pi: "πΠ", rho: "ρ", sigma: "σΣ", tau: "τ", phi: "φΦ", psi: "ψΨ", omega: "ωΩ",
  };
  const ACCENTED = [..."àáâãäåçèéêëìíîïñòóôõöùúûüýćčšž"];

  const LETTER = String.raw`[\p{Letter}\p{Number}]`;
  const wordsOf = (text) => text.normalize("NFKC").match(new RegExp(`${LETTER}+`, "gu")) ?? [];
  const unaccented = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "");
  const greekFor = (word) => (Object.hasOwn(GREEK, word.toLowerCase()) ? GREEK[word.toLowerCase()] : "");

  // One letter, or a Greek letter's name. A hat, a star or a subscript may go with it.
  function symbolIn(query) {
    const [word, ...rest] = wordsOf(unaccented(query));
    const letter = /^\p{Script=Greek}(?=\d*$)|^\p{Letter}$/u.exec(word)?.[0];
    return rest.every((part) => /^(\d|\p{Letter}|star|hat|tilde)$/u.test(part)) ? letter ?? greekFor(word) : "";
  }

  // With or without accents, and with "ue" for "ü".
  const spellings = (word) => unaccented(word).toLowerCase().replace(/([aou])e|./gu, (typed, vowel) => {
    const forms = [...typed].map((x) => `[${x}${ACCENTED.filter((accented) => unaccented(accented) === x).join("")}]`).join("");
    return vowel ? `(?:${forms}|${`${vowel}\u0308`.normalize()})` : forms;
  });

  // The words in order and whole, so that "Appendix D" is not found in "the appendix does".
  // A Greek letter may stand beside others in a formula, and one letter alone keeps its case.
  function phrasePattern(query) {
    const [symbol, words] = [symbolIn(query), wordsOf(query)];
    const whole = (phrase) => `(?<!${LETTER})${phrase}(?!${LETTER})`;
    if (symbol && !greekFor(words[0])) return new RegExp(/[a-z]/i.test(symbol) ? whole(symbol) : symbol, "gu");
    const either = (word) => (greekFor(word) ? `(?:${word}|[${greekFor(word)}])` : spellings(word));
    const phrase = whole(words.map(either).join(String.raw`[\s\p{Punctuation}]+`));
    return new RegExp(symbol ? `${phrase}|[${symbol}]` : phrase, "giu");
  }

  // The bar is neither a space nor punctuation, so that no phrase runs from one passage into the next.
  const textOf = (page, ...kinds) => PAGE_TEXTS[page].flatMap(([kind, , text]) => (kinds.includes(kind) ? text : [])).join(" | ");
  const rowsOf = (page) => PAGE_TEXTS[page].flatMap(([kind, , text]) => (kind === "row" ? text : []));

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

    const [headings, opening, prose] = [textOf(page, "heading"), textOf(page, "opening"), textOf(page, "opening", "prose", "row")];
    if (page === GLOSSARY && symbolIn(query) && has(prose)) return points("symbol", 0);
    if (has(title)) return points("title", sphinxScore);
    if (has(headings)) return points("heading", earliness - 0.5); // after a link straight to the heading
    // Several chapters may open with a mention of one appendix. It matters most to the one that has it first.
    if (has(opening)) return points("opening", POINTS_PER_PLACE / (2 + opening.search(phrase)));
    if (has(prose)) return points(page === GLOSSARY ? "glossary" : "prose", prose.match(phrase).length);
    return points("nowhere", sphinxScore);
  }

  // Which row of the glossary defines the query: the first that lists just that, or else starts with a match.
  function definingRow(query) {
    const bare = (text) => text.normalize("NFKD").replace(/[\s_^{}\\-]/g, "");
    const names = { star: "*", hat: "\u0302", tilde: "\u0303" };
    const symbol = bare(query.replace(/[a-z]+/gi, (word) => greekFor(word).at(/^[A-Z]/.test(word) ? -1 : 0) ?? names[word] ?? word));
    const cells = rowsOf(GLOSSARY).map((text) => text.split(" · ")[0]);
    const exact = cells.findIndex((cell) => cell.split(/[,=]/).map(bare).includes(symbol));
    return exact >= 0 ? exact : cells.findIndex((cell) => cell.match(phrasePattern(query)));
  }

  // The words around the best match.
  function quotation(page, anchor, row, query) {
    const passages = PAGE_TEXTS[page].filter(([kind, place]) => kind !== "heading" && (!anchor || place === anchor));
    const [prose, code] = [false, true].map((isCode) => passages.filter(([kind]) => (kind === "code") === isCode).map(([, , text]) => text));
    const [phrase, stems] = [phrasePattern(query), stemsOf(query)];
    const patterns = [phrase, ...(stems.length ? [stemPattern(stems)] : [])];
    const places = [rowsOf(page)[row], ...prose, ...(anchor ? [] : code)].filter(Boolean);
    const text = patterns.map((pattern) => places.find((text) => text.match(pattern))).find(Boolean) ?? places[0] ?? "";
    const pattern = patterns.find((pattern) => text.match(pattern));
    const at = pattern ? text.search(pattern) : 0;
    const start = at > BEFORE ? `… ${text.slice(at - BEFORE, at).replace(/^\S*\s/, "")}` : text.slice(0, at);
    const end = text.length > at + AFTER ? `${text.slice(at, at + AFTER).replace(/\s\S*$/, "")} …` : text.slice(at);
    const quoted = Object.assign(document.createElement("p"), { className: "context", textContent: start + end });
    if (pattern) mark(quoted, pattern);
    return quoted;
  }

  function addMissedPages(query) {
    const sphinx = Search.performTermsSearch;
    Search.performTermsSearch = (terms, excluded) => {
      const found = sphinx(terms, excluded);
      const { docnames, titles, filenames } = Search._index;
      const isMissed = (page) => !found.some(([other]) => other === page) && textOf(page, "heading", "opening", "prose", "row").match(phrasePattern(query));
      return [...found, ...docnames.flatMap((page, i) => (isMissed(page) ? [[page, titles[i], "", null, 0, filenames[i]]] : []))];
    };
  }

  function orderResults(results, query) {
    addMissedPages(query);
    Scorer.score = (result) => score(result, query);
    const stems = stemsOf(query).join(" ");
    // Sphinx hands the words on in localStorage, where only the first page to open finds them, and where
    // its own marks would break formulas. The address of each result carries them instead.
    new MutationObserver(() => {
      localStorage.removeItem("sphinx_highlight_terms");
      for (const link of results.querySelectorAll("li:not(:has(.context)) > a")) {
        const [page, anchor] = link.getAttribute("href").split(/\.html#?/);
        const row = page === GLOSSARY && !anchor ? definingRow(query) : -1;
        link.parentElement.append(quotation(page, anchor, row, query));
        link.search = new URLSearchParams({ mark: query, stems, ...(row >= 0 && { row }) });
      }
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
    const phrase = phrasePattern(query);
    let marks = mark(article, phrase);
    // A formula is marked as a whole. Its letters are in the copy that MathJax keeps for screen readers.
    if (symbolIn(query) || !marks.length) {
      const letters = [...article.querySelectorAll("span.math mi")].filter((mi) => mi.textContent.normalize("NFKC").match(phrase));
      for (const letter of letters) letter.closest("span.math").classList.add("highlighted");
      marks = [...article.querySelectorAll("span.highlighted")];
    }
    if (!marks.length && stems.length) marks = mark(article, stemPattern(stems));

    // A result with an anchor has its own place on the page, and after Back the reader has theirs.
    const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
    if (!marks.length || location.hash || isReturn) return;
    const definition = article.querySelectorAll("tr")[parameters.get("row")];
    const first = definition ?? marks.find((found) => !found.closest("details:not([open]), .toggle-hidden, pre")) ?? marks[0];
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

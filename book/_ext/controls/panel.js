// Puts controls beside a proof, and writes the values that they give at its hypotheses and its lines.
(() => {
  const { ONE, decimal, ratio, toFloat } = digits;
  const { merged } = terms;
  const { losses, proofs } = formulas;

  const hundredths = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => (from + i) / 100);
  const upTo = (last) => Array.from({ length: last + 1 }, (_, i) => i);
  const LAMBDAS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 5, 10];
  const ATOMS = [1, 2, 3];
  const PLACES = 6; // decimals that a typed number may have
  const SHARE = { stops: hundredths(0, 100), least: 0, most: 1 };
  const COUNT = { stops: upTo(20), least: 0, most: 1e6, whole: true };
  const CONTROLS = {
    ...Object.fromEntries(ATOMS.map((n) => [`atom${n}`, { label: `atom ${n}`, ...SHARE }])),
    ...Object.fromEntries(ATOMS.map((n) => [`weight${n}`, { label: `weight ${n}`, ...SHARE }])),
    heads: { label: "heads", ...COUNT },
    tails: { label: "tails", ...COUNT },
    truth: { label: "θ*", ...SHARE },
    lam: { label: "λ", stops: LAMBDAS, least: 1e-6, most: 1000 },
    radius: { label: "radius", stops: ["auto", ...hundredths(1, 200)], least: 1e-6, most: 2 },
  };

  // Each preset changes the typical case, whose names are the controls that the proof gets.
  const atoms = (positions, weights) => Object.fromEntries([
    ...ATOMS.map((n) => [`atom${n}`, positions[n - 1]]),
    ...ATOMS.map((n) => [`weight${n}`, weights[n - 1]]),
  ]);
  const PANELS = {
    "theorem-1-exists": {
      measure: "Q",
      hypotheses: ["the loss is convex", "no mean does better", "U is least at a Dirac measure"],
      typical: { ...atoms([0.45, 0.65, 0.9], [0.3, 0.4, 0.3]), heads: 7, tails: 3, loss: "brier" },
      equality: atoms([0.45, 0.7, 0.9], [0, 1, 0]),
      broken: { ...atoms([0.05, 0.65, 0.35], [0.5, 0, 0.5]), loss: "spherical" },
      shows: {
        typical: "A spread-out Q pays for its spread, and for its mean.",
        equality: "Q is the best Dirac measure, so no line has slack.",
        broken: "The spherical score is not convex between these atoms.",
      },
    },
    "theorem-2-proof": {
      measure: "Q̃",
      displayed: "hypothesis-theorem-2-proof-6",
      hypotheses: [
        "the loss is finite", "Q̃ lives on the set", "the loss is Lipschitz", "Q̃ has entropy",
        "all mass is within the radius", "λ exceeds the threshold",
      ],
      typical: { ...atoms([0.62, 0.72, 0.8], [0.3, 0.4, 0.3]), truth: 0.7, lam: 0.5, radius: "auto", loss: "brier" },
      equality: { ...atoms([0.4, 0.72, 0.6], [0.5, 0, 0.5]), truth: 0.5 },
      broken: { ...atoms([0.1, 0.72, 0.2], [0.5, 0, 0.5]), lam: 0.1, radius: 0.1 },
      shows: {
        typical: "A rival near the truth beats it.",
        equality: "Both atoms lie at the radius, so Appendix F gains nothing.",
        broken: "With no mass near the truth the threshold is 0, yet Q̃ loses.",
      },
    },
    "theorem-3-proof": {
      measure: "Q",
      hypotheses: ["the loss is finite", "the minimiser is one", "its gap is at least ε", "λ is small enough"],
      lam: { ...CONTROLS.lam, stops: [0, ...LAMBDAS], least: 0 },
      typical: { ...atoms([0.3, 0.55, 0.8], [0.2, 0.4, 0.4]), heads: 7, tails: 3, lam: 0.02, loss: "brier" },
      equality: { ...atoms([0.3, 0.7, 0.8], [0, 1, 0]), lam: 0 },
      broken: { lam: 0.2 },
      shows: {
        typical: "The minimiser's gap outweighs its reward.",
        equality: "Q is the minimiser and λ is 0, so no line has slack.",
        broken: "At this λ the reward outweighs the gap.",
      },
    },
  };
  const PRESETS = { typical: "Typical", equality: "Equality", broken: "Broken hypothesis" };
  const TERMS = `An <em>atom</em> is one probability of heads that the prediction allows, and its <em>weight</em> is the
    mass that it gets. A line's <em>slack</em> is how much room its inequality has to spare at your numbers.`;

  const SIGNS = { "==": "=", "<": "&lt;", "<=": "≤", ">": "&gt;", ">=": "≥" };
  const WORDS = { true: "holds", false: "fails", null: "no verdict" };
  const NOTES = {
    learner: "These are the sides of one part. The rest has no numerical meaning: it is about a learner at every sample size.",
    infinite: "It has no value here, since a loss is infinite.",
    division: "It has no value here, since it divides by an entropy of 0.",
    tooClose: "The two sides are so close that rounding could turn the comparison.",
    unsure: "It depends on values that numbers cannot all try.",
    onlyTried: "It is about all values, and only a few were tried. It holds at those.",
    unmet: "What this step supposes is not so here.",
  };
  const DIGITS = 5;
  const SWIPE = 8; // pixels that a finger must go sideways before it drags an atom
  const STRIP = { height: 50, base: 33, top: 9, margin: 10 }; // of the picture of the atoms, in pixels

  const element = (tag, className, innerHTML) => Object.assign(document.createElement(tag), { className, innerHTML });
  const withMaths = (text) => text.replace(/\$(.+?)\$/g, '<span class="math">\\($1\\)</span>');
  const coin = (heads) => [heads, ONE - heads];

  function written(x) {
    const rounded = Number(x.toPrecision(DIGITS));
    const text = rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
    return text.replace("Infinity", "∞").replaceAll("-", "−");
  }

  // A label, a number, a point by its probability of heads, or a measure.
  function described(x) {
    if (typeof x === "number") return x === 0 ? "heads" : "tails";
    if (typeof x === "bigint") return written(toFloat(x));
    if (Array.isArray(x)) return described(x[0]);
    return x.atoms.map(({ weight, point }) => `${described(weight)} at ${described(point)}`).join(", ");
  }

  function comparison({ lhs, relation, rhs, slack }) {
    const number = (name, x) => `<span class="${name}">${written(x)}</span>`;
    const gap = relation === "==" ? "" : ` <span class="gap">slack ${number("slack", slack)}</span>`;
    return `<span class="sides">${number("lhs", lhs)} ${SIGNS[relation]} ${number("rhs", rhs)}</span>${gap}`;
  }

  function reading(found, withSides) {
    const word = WORDS[found.holds];
    const sides = withSides && found.sides?.terms[1]?.[0] !== "Infinity" && found.sides;
    const place = (x) => `${x.atoms ? "the distribution with " : Array.isArray(x) ? "θ = " : ""}${described(x)}`;
    const notes = [
      NOTES[found.cause ?? found.reason],
      sides?.where?.length && `For ${sides.where.map(place).join(" and ")}.`,
    ];
    return `<b class="here here-${word.replace(" ", "-")}">${word} here</b> ${sides ? comparison(sides) : ""}
      <small class="note">${notes.filter(Boolean).join(" ")}</small>`;
  }

  function summary({ hypotheses, lines }, names) {
    const linked = (test) => hypotheses.flatMap((found, i) => (test(found) ? `<a href="#${found.id}">${names[i]}</a>` : []));
    const [broken, tried] = [linked((found) => found.holds === false), linked((found) => found.reason === "onlyTried")];
    const failing = lines.filter((found) => found.holds === false).map((found) => document.getElementById(found.id));
    const open = failing.filter((step) => step.closest(".display")).length;
    const failed = open || failing.length;
    const steps = `${failed} ${open ? "" : "folded "}${failed > 1 ? "lines fail" : "line fails"}.`;
    const tooClose = [...hypotheses, ...lines].some((found) => found.reason === "tooClose");
    return [
      broken.length ? `<span class="broken">It is not true here that ${broken.join(", nor that ")}.</span>` : "No hypothesis fails.",
      ...(tried.length ? [`We cannot tell whether ${tried.join(", or whether ")}.`] : []),
      failed ? `<span class="broken">${steps}</span>` : "No step fails.",
      ...(tooClose ? ["Some are too close to call."] : []),
    ].join(" ");
  }

  // The weights after one is set. The others share the rest, in as many decimals as that one has, or two.
  function reweighed(state, name, weight) {
    const [first, second] = ATOMS.map((n) => `weight${n}`).filter((other) => other !== name);
    const places = Math.max(2, String(weight).split(".")[1]?.length ?? 0);
    const rounded = (x) => Number(x.toFixed(places));
    const total = state[first] + state[second];
    const share = rounded((1 - weight) * (total ? state[first] / total : 0.5));
    return { [name]: weight, [first]: share, [second]: Math.abs(rounded(1 - weight - share)) };
  }

  // The arguments of `at`, or what is wrong with the controls.
  function inputs(state) {
    const total = ATOMS.reduce((sum, n) => sum + decimal(state[`weight${n}`]), 0n);
    if (total !== ONE) return `The weights add up to ${described(total)}. Make that 1.`;
    if (state.heads + state.tails === 0) return "Toss the coin at least once.";
    const atom = (n) => ({ weight: decimal(state[`weight${n}`]), point: coin(decimal(state[`atom${n}`])) });
    const given = { q: merged(ATOMS.map(atom)), loss: state.loss };
    if ("heads" in state) given.counts = coin(ratio(state.heads, state.heads + state.tails));
    if ("truth" in state) given.theta_star = coin(decimal(state.truth));
    if ("lam" in state) given.lam = decimal(state.lam);
    if (typeof state.radius === "number") given.radius = decimal(state.radius);
    return given;
  }

  // The number that was typed, or null if it is not one that the control takes.
  function typed(text, { least, most, whole, stops }) {
    if (stops[0] === "auto" && ["", "auto"].includes(text.trim())) return "auto";
    const x = text.trim() ? Number(text.replace(",", ".")) : NaN;
    return x >= least && x <= most && x === Number(x.toFixed(whole ? 0 : PLACES)) ? x : null;
  }

  function strip(state, shares, width) {
    const { base, top, margin, height } = STRIP;
    const x = (heads) => margin + heads * (width - 2 * margin);
    const [mark, name] = "truth" in state ? [state.truth, "θ*"] : [state.heads / (state.heads + state.tails), "data"];
    const text = (at, label, y = height - 4) => `<text x="${at}" y="${y}">${label}</text>`;
    const stems = ATOMS.map((n) => {
      const [at, y] = [x(state[`atom${n}`]), base - ((base - top) * shares[n - 1]) / (Math.max(...shares) || 1)];
      return `<g class="stem"><path d="M${at} ${base}V${y}"/><circle cx="${at}" cy="${y}" r="7"/>${text(at, n, y + 4)}</g>`;
    });
    const ends = [0, 1].filter((end) => !(Math.abs(end - mark) < 0.05)).map((end) => text(x(end), end));
    const marker = Number.isNaN(mark) ? "" : `<g class="mark"><path d="M${x(mark)} 0V${base + 3}"/>${text(x(mark), name)}</g>`;
    return `<path d="M${x(0)} ${base}H${x(1)}"/>${ends.join("")}${marker}${stems.join("")}`;
  }

  function panelFor(panel, sliders) {
    const slider = ([name, { label, stops }]) => `<div class="control">
      <label>${label} <input name="typed-${name}" inputmode="decimal"></label>
      <input type="range" name="${name}" max="${stops.length - 1}" aria-label="${label}"></div>`;
    const options = Object.entries(losses).map(([name, { title }]) => `<option value="${name}">${title}</option>`);
    const buttons = Object.entries(PRESETS).map(([name, title]) => `<button type="button" value="${name}">${title}</button>`);
    return element("div", "proof-panel", `
      <details open><summary>Try it on a coin: move the atoms of ${panel.measure}</summary>
        <form autocomplete="off">
          <svg height="${STRIP.height}" role="img" aria-label="The atoms on the line of probabilities of heads, each as tall as its weight"></svg>
          <div class="sliders">${Object.entries(sliders).map(slider).join("")}</div>
          <div class="presets"><select name="loss" aria-label="loss">${options.join("")}</select>${buttons.join("")}</div>
        </form>
      </details>
      <p role="status"></p><p class="shows"></p>`);
  }

  // A table of what the proof chooses. Returns a function that fills it in.
  function showChoices(proof, claim) {
    const shown = proof.choices.filter((choice) => !choice.body && !choice.terms.every(([kind]) => kind === "Rational"));
    const item = (choice) => `<li>${withMaths(`$${choice.symbol}$, ${choice.text}`)}: <span class="chosen"></span></li>`;
    const list = element("div", "proof-choices", `<p>At these numbers, the proof chooses</p><ul>${shown.map(item).join("")}</ul>`);
    claim.querySelector(":scope > details").before(list);
    return (found, given) => shown.forEach((choice, i) => {
      const x = found?.chosen[choice.variable];
      const text = x === undefined ? "" : choice.name === "points" ? x.atoms.map((a) => described(a.point)).join(", ") : described(x);
      const standIn = found?.standsIn[choice.variable] ? "it has no value here that the proof allows. The stand-in is " : "";
      list.querySelectorAll(".chosen")[i].textContent = (given[choice.name] ? "set by you to " : standIn) + text;
    });
  }

  // The panel stays in view to the end of the proof and its checks, and no further.
  function insert(box, claim) {
    const [head, ...parts] = claim.children;
    const region = element("div", "proof-region", "");
    head.after(element("p", "proof-terms", TERMS), region);
    region.append(box, ...parts);
    new ResizeObserver(() => region.style.setProperty("--panel", `${box.offsetHeight}px`)).observe(box);
  }

  function makeDraggable(svg, read, move) {
    let [held, start] = [null, 0];
    function position(event) {
      const { left, width } = svg.getBoundingClientRect();
      const share = (event.clientX - left - STRIP.margin) / (width - 2 * STRIP.margin);
      return Math.round(100 * Math.min(1, Math.max(0, share))) / 100;
    }
    function nearest(event) {
      const away = (n) => Math.abs(read()[`atom${n}`] - position(event));
      return ATOMS.reduce((a, b) => (away(b) < away(a) ? b : a));
    }
    svg.addEventListener("pointerdown", (event) => {
      [held, start] = [nearest(event), event.pointerType === "touch" ? event.clientX : Infinity];
      svg.setPointerCapture(event.pointerId);
    });
    // A tap brings the nearest atom. Without a handler, a browser gives the touch to the heading above.
    svg.addEventListener("click", (event) => move({ [`atom${nearest(event)}`]: position(event) }));
    svg.addEventListener("pointermove", (event) => {
      if (!held || Math.abs(event.clientX - start) < SWIPE) return;
      start = Infinity;
      move({ [`atom${held}`]: position(event) });
    });
    svg.addEventListener("lostpointercapture", () => (held = null));
  }

  function mount(claim, proof, panel) {
    const names = Object.keys(panel.typical).filter((name) => name in CONTROLS);
    const controls = Object.fromEntries(names.map((name) => [name, panel[name] ?? CONTROLS[name]]));
    const box = panelFor(panel, controls);
    const [form, svg, status, shows] = ["form", "svg", "[role=status]", ".shows"].map((x) => box.querySelector(x));
    const ids = [...Object.keys(proof.hypotheses), ...Object.keys(proof.lines)];
    const slots = Object.fromEntries(ids.map((id) => [id, element("p", "values", "")]));
    for (const id of ids) {
      const target = document.getElementById(id);
      target.insertBefore(slots[id], target.querySelector(":scope > details"));
    }
    const fillChoices = showChoices(proof, claim);
    // A display that is a hypothesis shows its value too.
    const echo = element("p", "echo", "");
    claim.querySelector(".display > .formula")?.after(echo);
    insert(box, claim);

    let state = panel.typical;
    const read = () => state;
    const drawAtoms = () => (svg.innerHTML = strip(state, ATOMS.map((n) => state[`weight${n}`]), svg.clientWidth));

    // `given` is the arguments of `at`, or what is wrong with the controls.
    function report(given) {
      const found = typeof given === "string" ? null : findings.at(proof, given);
      status.innerHTML = found ? summary(found, panel.hypotheses) : given;
      fillChoices(found, given);
      for (const slot of Object.values(slots)) slot.innerHTML = "";
      for (const line of found?.lines ?? []) slots[line.id].innerHTML = reading(line, true);
      for (const hypothesis of found?.hypotheses ?? []) {
        const isComparison = proof.hypotheses[hypothesis.id][0] === "Compare";
        slots[hypothesis.id].innerHTML = reading(hypothesis, isComparison || hypothesis.holds === false);
      }
      echo.innerHTML = slots[panel.displayed]?.innerHTML ?? "";
    }

    // A field that is being typed in keeps its text.
    function set(changes, typing = null) {
      state = { ...state, ...changes };
      for (const name of names) {
        const [slider, field] = [form.elements[name], form.elements[`typed-${name}`]];
        const away = controls[name].stops.map((x) => (x === state[name] ? -1 : Math.abs(x - state[name]) || Infinity));
        slider.value = away.indexOf(Math.min(...away));
        slider.setAttribute("aria-valuetext", state[name]);
        if (field !== typing) field.value = state[name];
      }
      form.elements.loss.value = state.loss;
      shows.textContent = "";
      drawAtoms();
      report(inputs(state));
    }

    function preset(name) {
      set({ ...panel.typical, ...panel[name] });
      shows.textContent = panel.shows[name];
    }

    // A touch that turns out to be a scroll is cancelled by the browser, and whatever it moved is put back.
    let [beforeTouch, scrolling] = [state, false];
    form.addEventListener("pointerdown", () => ([beforeTouch, scrolling] = [state, false]));
    form.addEventListener("keydown", () => (scrolling = false));
    form.addEventListener("pointercancel", () => {
      scrolling = true;
      if (state !== beforeTouch) set(beforeTouch);
    });

    form.addEventListener("input", ({ target }) => {
      const name = target.name.replace("typed-", "");
      if (name === "loss") return set({ loss: target.value });
      if (target.type === "range") {
        const x = controls[name].stops[target.value];
        return set(scrolling ? {} : name.startsWith("weight") ? reweighed(state, name, x) : { [name]: x });
      }
      const { label, least, most, whole } = controls[name];
      const x = typed(target.value, controls[name]);
      const kind = whole ? "a whole number" : `a number with at most ${PLACES} decimals,`;
      return x === null ? report(`Give ${label} ${kind} from ${least} to ${most}.`) : set({ [name]: x }, target);
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    for (const button of form.querySelectorAll("button")) button.addEventListener("click", () => preset(button.value));
    makeDraggable(svg, read, set);
    new ResizeObserver(drawAtoms).observe(svg);
    preset("typical");

    // After Back, the reader has their own settings again.
    addEventListener("pagehide", () => sessionStorage.setItem(claim.id, JSON.stringify(read())));
    if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
      set(JSON.parse(sessionStorage.getItem(claim.id)) ?? {});
    }
  }

  for (const [id, panel] of Object.entries(PANELS)) {
    const claim = document.getElementById(`claim-${id}`);
    if (claim) mount(claim, proofs[id], panel);
  }

  // These tables are open for a reader without the controls, and so in the PDF.
  for (const table of document.querySelectorAll(".tag_still-table .valuation, .tag_folded-table .cell_output")) {
    const fold = element("details", "", "<summary>Show the table that this gives</summary>");
    table.replaceWith(fold);
    fold.append(table);
  }
})();

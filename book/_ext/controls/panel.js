// Puts controls beside a proof, and writes the values that they give at its hypotheses and its lines.
(() => {
  const { ONE, decimal, ratio, toFloat } = digits;
  const { merged } = terms;
  const { losses, proofs } = formulas;

  const hundredths = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => (from + i) / 100);
  const upTo = (last) => Array.from({ length: last + 1 }, (_, i) => i);
  const LAMBDAS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 5, 10];
  const ATOMS = [1, 2, 3];
  const SLIDERS = {
    ...Object.fromEntries(ATOMS.map((n) => [`atom${n}`, { label: `atom ${n}`, stops: hundredths(0, 100) }])),
    ...Object.fromEntries(ATOMS.map((n) => [`weight${n}`, { label: `weight ${n}`, stops: upTo(20) }])),
    heads: { label: "heads", stops: upTo(20) },
    tails: { label: "tails", stops: upTo(20) },
    truth: { label: "θ*", stops: hundredths(0, 100) },
    lam: { label: "λ", stops: LAMBDAS },
    radius: { label: "radius", stops: ["auto", ...hundredths(1, 200)] },
  };

  // Each preset changes the typical case, whose names are the controls that the proof gets.
  const atoms = (positions, weights) => Object.fromEntries([
    ...ATOMS.map((n) => [`atom${n}`, positions[n - 1]]),
    ...ATOMS.map((n) => [`weight${n}`, weights[n - 1]]),
  ]);
  const PANELS = {
    "theorem-1-exists": {
      measure: "P",
      typical: { ...atoms([0.45, 0.65, 0.9], [6, 8, 6]), heads: 7, tails: 3, loss: "brier" },
      equality: atoms([0.45, 0.7, 0.9], [0, 20, 0]),
      broken: { ...atoms([0.05, 0.65, 0.35], [10, 0, 10]), loss: "spherical" },
    },
    "theorem-2-proof": {
      measure: "Q̃",
      typical: { ...atoms([0.62, 0.72, 0.8], [6, 8, 6]), truth: 0.7, lam: 0.5, radius: "auto", loss: "brier" },
      equality: { ...atoms([0.4, 0.72, 0.6], [10, 0, 10]), truth: 0.5 },
      broken: { ...atoms([0.1, 0.72, 0.2], [10, 0, 10]), lam: 0.1, radius: 0.1 },
    },
    "theorem-3-proof": {
      measure: "P",
      lam: { label: "λ", stops: [0, ...LAMBDAS] },
      typical: { ...atoms([0.3, 0.55, 0.8], [4, 8, 8]), heads: 7, tails: 3, lam: 0.02, loss: "brier" },
      equality: { ...atoms([0.3, 0.7, 0.8], [0, 20, 0]), lam: 0 },
      broken: { lam: 0.2 },
    },
  };
  const PRESETS = { typical: "Typical", equality: "Equality", broken: "Broken hypothesis" };

  const SIGNS = { "==": "=", "<": "&lt;", "<=": "≤", ">": "&gt;", ">=": "≥" };
  const WORDS = { true: "holds", false: "fails", null: "no verdict" };
  const NOTES = {
    learner: "These are the sides of one part. The rest has no numerical meaning: it is about a learner at every sample size.",
    noValue: "It has no value here, since a loss is infinite.",
    unsure: "It depends on values that numbers cannot all try.",
    unmet: "What this step supposes is not so here.",
  };
  const DIGITS = 5;
  const STRIP = { height: 58, base: 40, top: 9, margin: 10 }; // of the picture of the atoms, in pixels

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
    const sides = withSides && found.sides;
    const place = (x) => `${x.atoms ? "the distribution with " : Array.isArray(x) ? "θ = " : ""}${described(x)}`;
    const notes = [
      NOTES[found.reason],
      sides?.where?.length && `For ${sides.where.map(place).join(" and ")}.`,
      !withSides && found.holds && !found.everywhere && "Tried at these numbers only.",
    ];
    return `<b class="here here-${word.replace(" ", "-")}">${word} here</b> ${sides ? comparison(sides) : ""}
      <small class="note">${notes.filter(Boolean).join(" ")}</small>`;
  }

  function summary({ hypotheses, lines }) {
    function failing(findings, one, many) {
      const ids = findings.filter((found) => found.holds === false).map((found) => found.id);
      const links = ids.map((id) => `<a href="#${id}">${id.split("-").at(-1)}</a>`);
      const listed = new Intl.ListFormat("en-GB").format(links);
      return ids.length && (ids.length === 1 ? `${one} ${listed} fails.` : `${many} ${listed} fail.`);
    }
    return [
      failing(hypotheses, "Hypothesis", "Hypotheses") || "No hypothesis fails.",
      failing(lines, "Step", "Steps") || "No step fails.",
    ].join(" ");
  }

  // The arguments of `at`, or what is wrong with the controls.
  function inputs(state) {
    const total = ATOMS.reduce((sum, n) => sum + state[`weight${n}`], 0);
    if (total === 0) return "Give at least one atom some weight.";
    if (state.heads + state.tails === 0) return "Toss the coin at least once.";
    const atom = (n) => ({ weight: ratio(state[`weight${n}`], total), point: coin(decimal(state[`atom${n}`])) });
    const given = { q: merged(ATOMS.map(atom)), loss: state.loss };
    if ("heads" in state) given.counts = coin(ratio(state.heads, state.heads + state.tails));
    if ("truth" in state) given.theta_star = coin(decimal(state.truth));
    if ("lam" in state) given.lam = decimal(state.lam);
    if (typeof state.radius === "number") given.radius = decimal(state.radius);
    return given;
  }

  function strip(state, shares, width) {
    const { base, top, margin, height } = STRIP;
    const x = (heads) => margin + heads * (width - 2 * margin);
    const [mark, name] = "truth" in state ? [state.truth, "θ*"] : [state.heads / (state.heads + state.tails), "f"];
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
    const slider = ([name, { label, stops }]) =>
      `<label>${label} <output aria-hidden="true"></output><input type="range" name="${name}" max="${stops.length - 1}"></label>`;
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
      <p role="status"></p>`);
  }

  // A table of what the proof chooses. Returns a function that fills it in.
  function showChoices(proof, formal) {
    const shown = proof.choices.filter((choice) => !choice.body && !choice.terms.every(([kind]) => kind === "Rational"));
    const item = (choice) => `<li>${withMaths(`$${choice.symbol}$, ${choice.text}`)}: <span class="chosen"></span></li>`;
    const list = element("div", "proof-choices", `<p>At these numbers, the proof chooses</p><ul>${shown.map(item).join("")}</ul>`);
    formal.prepend(list);
    addEventListener("load", () => MathJax.startup.promise.then(() => MathJax.typesetPromise([list])));
    return (found, given) => shown.forEach((choice, i) => {
      const x = found?.chosen[choice.variable];
      const text = x === undefined ? "" : choice.name === "points" ? x.atoms.map((a) => described(a.point)).join(", ") : described(x);
      const standIn = found?.standsIn[choice.variable] ? "it has no value here that the proof allows. The stand-in is " : "";
      list.querySelectorAll(".chosen")[i].textContent = (given[choice.name] ? "set by you to " : standIn) + text;
    });
  }

  // The panel stays in view from the hypotheses to the end of the proof, and no further.
  function insert(box, claim, lastLine) {
    const parts = [...claim.children];
    const region = element("div", "proof-region", "");
    const inside = parts.slice(1, parts.findIndex((part) => part.contains(lastLine)) + 1);
    parts[0].after(region);
    region.append(box, ...inside);
    new ResizeObserver(() => region.style.setProperty("--panel", `${box.offsetHeight}px`)).observe(box);
  }

  function makeDraggable(svg, read, move) {
    let held = null;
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
      held = nearest(event);
      svg.setPointerCapture(event.pointerId);
    });
    // A tap brings the nearest atom. Without a handler, a browser gives the touch to the heading above.
    svg.addEventListener("click", (event) => move({ [`atom${nearest(event)}`]: position(event) }));
    svg.addEventListener("pointermove", (event) => held && move({ [`atom${held}`]: position(event) }));
    svg.addEventListener("lostpointercapture", () => (held = null));
  }

  function mount(claim, proof, panel) {
    const names = Object.keys(panel.typical).filter((name) => name in SLIDERS);
    const sliders = Object.fromEntries(names.map((name) => [name, panel[name] ?? SLIDERS[name]]));
    const box = panelFor(panel, sliders);
    const [form, svg, status] = ["form", "svg", "[role=status]"].map((selector) => box.querySelector(selector));
    const ids = [...Object.keys(proof.hypotheses), ...Object.keys(proof.lines)];
    const slots = Object.fromEntries(ids.map((id) => [id, element("p", "values", "")]));
    for (const id of ids) {
      const target = document.getElementById(id);
      target.insertBefore(slots[id], target.querySelector(":scope > details"));
    }
    const fillChoices = showChoices(proof, claim.querySelector(".formal"));
    insert(box, claim, document.getElementById(ids.at(-1)));

    function read() {
      const positions = names.map((name) => [name, sliders[name].stops[form.elements[name].value]]);
      return { ...Object.fromEntries(positions), loss: form.elements.loss.value };
    }

    function drawControls() {
      const state = read();
      const weights = ATOMS.map((n) => state[`weight${n}`]);
      const shares = weights.map((weight) => weight / (weights.reduce((a, b) => a + b) || 1));
      for (const name of names) {
        const text = name.startsWith("weight") ? String(Number(shares[name.at(-1) - 1].toFixed(2))) : String(state[name]);
        form.elements[name].setAttribute("aria-valuetext", text);
        form.elements[name].previousElementSibling.textContent = text;
      }
      svg.innerHTML = strip(state, shares, svg.clientWidth);
    }

    function draw() {
      drawControls();
      const given = inputs(read());
      const found = typeof given === "string" ? null : findings.at(proof, given);
      status.innerHTML = found ? summary(found) : given;
      fillChoices(found, given);
      for (const slot of Object.values(slots)) slot.innerHTML = "";
      for (const line of found?.lines ?? []) slots[line.id].innerHTML = reading(line, true);
      for (const hypothesis of found?.hypotheses ?? []) {
        const isComparison = proof.hypotheses[hypothesis.id][0] === "Compare";
        slots[hypothesis.id].innerHTML = reading(hypothesis, isComparison || hypothesis.holds === false);
      }
    }

    function set(state) {
      for (const [name, x] of Object.entries(state)) form.elements[name].value = sliders[name]?.stops.indexOf(x) ?? x;
      draw();
    }

    form.addEventListener("input", draw);
    form.addEventListener("submit", (event) => event.preventDefault());
    for (const button of form.querySelectorAll("button")) {
      button.addEventListener("click", () => set({ ...panel.typical, ...panel[button.value] }));
    }
    makeDraggable(svg, read, set);
    new ResizeObserver(drawControls).observe(svg);
    set(panel.typical);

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

  // The still table is for a reader without the controls.
  for (const table of document.querySelectorAll(".tag_still-table .valuation")) {
    const fold = element("details", "", "<summary>Show the table that this gives</summary>");
    table.replaceWith(fold);
    fold.append(table);
  }
})();

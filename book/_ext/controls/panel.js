// Puts controls beside a proof, and writes the values that they give at its hypotheses and its lines.
(() => {
  const { ONE, divide, ratio, sum, toFloat } = digits;
  const { merged } = terms;
  const { losses, proofs } = formulas;
  const { ATOMS, CONTROLS, LOSSES, PANELS, PRESETS, TERMS } = presets;
  const { exact, result, setting, typed } = numerals;
  const { described, reading } = wording;

  const ROUNDED_WEIGHTS = 2e-6; // by which three weights of six decimals may miss a sum of 1
  const SWIPE = 8; // pixels that a finger must go sideways before it drags an atom
  const STRIP = { height: 50, base: 33, top: 9, margin: 10 }; // of the picture of the atoms, in pixels

  const element = (tag, className, innerHTML) => Object.assign(document.createElement(tag), { className, innerHTML });
  const withMaths = (text) => text.replace(/\$(.+?)\$/g, '<span class="math">\\($1\\)</span>');
  const coin = (heads) => [heads, ONE - heads];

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
    const total = sum(ATOMS.map((n) => exact(state[`weight${n}`])));
    if (Math.abs(toFloat(total) - 1) > ROUNDED_WEIGHTS) return `The weights add up to ${result(toFloat(total), 7)}. Make that 1.`;
    if (state.heads + state.tails === 0) return "Toss the coin at least once.";
    const atom = (n) => ({ weight: divide(exact(state[`weight${n}`]), total), point: coin(exact(state[`atom${n}`])) });
    const given = { q: merged(ATOMS.map(atom)), loss: state.loss };
    if ("heads" in state) given.counts = coin(ratio(state.heads, state.heads + state.tails));
    if ("truth" in state) given.theta_star = coin(exact(state.truth));
    if ("lam" in state) given.lam = exact(state.lam);
    if (typeof state.radius === "number") given.radius = exact(state.radius);
    return given;
  }

  // `radius` is in the ℓ₁ distance, which counts a change in heads and the same in tails.
  function strip(state, radius, width) {
    const { base, top, margin, height } = STRIP;
    const x = (heads) => margin + heads * (width - 2 * margin);
    const shares = ATOMS.map((n) => state[`weight${n}`]);
    const [mark, name] = "truth" in state ? [state.truth, "θ*"] : [state.heads / (state.heads + state.tails), "data"];
    const text = (at, label, y = height - 4) => `<text x="${at}" y="${y}">${label}</text>`;
    const stems = ATOMS.map((n) => {
      const [at, y] = [x(state[`atom${n}`]), base - ((base - top) * shares[n - 1]) / (Math.max(...shares) || 1)];
      return `<g class="stem"><path d="M${at} ${base}V${y}"/><circle cx="${at}" cy="${y}" r="7"/>${text(at, n, y + 4)}</g>`;
    });
    const ends = [0, 1].filter((end) => !(Math.abs(end - mark) < 0.05)).map((end) => text(x(end), end));
    const marker = Number.isNaN(mark) ? "" : `<g class="mark"><path d="M${x(mark)} 0V${base + 3}"/>${text(x(mark), name)}</g>`;
    const [left, right] = [Math.max(0, mark - radius / 2), Math.min(1, mark + radius / 2)].map(x);
    const ball = radius ? `<rect class="ball" x="${left}" y="2" width="${right - left}" height="${base - 2}"/>` : "";
    return `${ball}<path d="M${x(0)} ${base}H${x(1)}"/>${ends.join("")}${marker}${stems.join("")}`;
  }

  function panelFor(panel, sliders) {
    const slider = ([name, { label, stops }]) => `<div class="control">
      <label>${label} <input name="typed-${name}" inputmode="decimal"></label>
      <input type="range" name="${name}" max="${stops.length - 1}" aria-label="${label}"></div>`;
    const options = Object.entries(losses).map(([name, { title }]) => `<option value="${name}">${title}</option>`);
    const buttons = Object.entries({ ...PRESETS, ...panel.buttons }).map(([name, title]) => `<button type="button" value="${name}">${title}</button>`);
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

    let [state, radius] = [panel.typical, 0];
    const refusals = new Map(); // by control. Its field keeps the text, and no values are shown meanwhile
    const read = () => state;
    const drawAtoms = () => (svg.innerHTML = strip(state, radius, svg.clientWidth));
    const printed = [...claim.querySelectorAll(".display .step")].map((step) => step.id);

    function evaluated(given) {
      const found = findings.at(proof, given);
      found.hypotheses.forEach((hypothesis, i) => (hypothesis.name = panel.hypotheses[i]));
      for (const line of found.lines) line.open = printed.includes(line.id);
      if (panel.lipschitz) {
        found.radius = found.chosen[proof.choices.find((choice) => choice.name === "radius").variable];
        found.hypotheses[panel.lipschitz - 1].detail = wording.atTheEdge(given, found.radius);
      }
      const points = ATOMS.filter((n) => state[`weight${n}`]).map((n) => [`atom ${n}`, coin(exact(state[`atom${n}`]))]);
      if (given.theta_star) points.push(["θ*", given.theta_star]);
      found.infinite = wording.infinity(given, Object.fromEntries(points), panel.measure);
      status.innerHTML = wording.status(found);
      return found;
    }

    function report() {
      const given = [...refusals.values()].join(" ") || inputs(state);
      const found = typeof given === "string" ? null : evaluated(given);
      if (!found) status.replaceChildren(Object.assign(element("span", "untold", ""), { textContent: given }));
      fillChoices(found, given);
      for (const slot of Object.values(slots)) slot.innerHTML = "";
      for (const line of found?.lines ?? []) {
        const reason = found.hypotheses[panel.reasons[line.id.split("-").at(-1)] - 1];
        const unfounded = line.holds && reason?.holds === false && reason.name + (reason.detail ?? "");
        slots[line.id].innerHTML = reading(line, true, unfounded, found.infinite);
      }
      for (const hypothesis of found?.hypotheses ?? []) {
        const isComparison = proof.hypotheses[hypothesis.id][0] === "Compare";
        slots[hypothesis.id].innerHTML = reading(hypothesis, isComparison || hypothesis.holds === false);
      }
      echo.innerHTML = slots[panel.displayed]?.innerHTML ?? "";
      radius = toFloat(found?.radius ?? 0n);
      const ball = radius && `The shaded ball reaches ${result(radius / 2)} to each side: its ℓ₁ radius, ${result(radius)}, counts heads and tails.`;
      shows.innerHTML = (found && (state.shows || ball)) || "";
      drawAtoms();
    }

    // A field that is being typed in keeps its text.
    function fillControls(typing) {
      for (const name of names) {
        const [slider, field] = [form.elements[name], form.elements[`typed-${name}`]];
        const away = controls[name].stops.map((x) => (x === state[name] ? -1 : Math.abs(x - state[name]) || Infinity));
        slider.value = away.indexOf(Math.min(...away));
        slider.setAttribute("aria-valuetext", setting(state[name]));
        if (field !== typing && !refusals.has(name)) field.value = setting(state[name]);
        field.setAttribute("aria-invalid", refusals.has(name));
        field.style.setProperty("--length", field.value.length);
      }
      form.elements.loss.value = state.loss;
    }

    function set(changes, typing = null) {
      state = { ...state, shows: "", ...changes };
      for (const name in changes) refusals.delete(name);
      fillControls(typing);
      report();
    }

    const preset = (name) => set({ ...panel.typical, ...panel[name], shows: panel.shows[name] });

    // A touch that turns out to be a scroll is cancelled by the browser, and whatever it moved is put back.
    let [beforeTouch, scrolling] = [state, false];
    form.addEventListener("pointerdown", () => ([beforeTouch, scrolling] = [state, false]));
    form.addEventListener("keydown", () => (scrolling = false));
    form.addEventListener("pointercancel", () => {
      scrolling = true;
      const moved = Object.entries(beforeTouch).filter(([name, x]) => state[name] !== x);
      if (moved.length) set({ ...Object.fromEntries(moved), shows: beforeTouch.shows });
    });

    form.addEventListener("input", ({ target }) => {
      const name = target.name.replace("typed-", "");
      if (name === "loss") return set({ loss: target.value, shows: LOSSES[target.value] });
      if (target.type === "range") {
        const x = controls[name].stops[target.value];
        return set(scrolling ? { shows: state.shows } : name.startsWith("weight") ? reweighed(state, name, x) : { [name]: x });
      }
      const { value, refusal } = typed(target.value, controls[name]);
      if (refusal) refusals.set(name, refusal);
      set(refusal ? {} : { [name]: value }, target);
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    // Once a number is entered, its field says how it was read. The status stays, since a click may be on its way there.
    form.addEventListener("focusout", () => fillControls(null));
    for (const button of form.querySelectorAll("button")) button.addEventListener("click", () => preset(button.value));
    // The status lies under the controls, and so may be just off the screen when one of them has been used.
    const showStatus = () => scrolling || status.scrollIntoView({ block: "nearest", behavior: "instant" });
    form.addEventListener("click", ({ target }) => target.matches("button, svg") && showStatus());
    form.addEventListener("change", ({ target }) => target.name.startsWith("typed-") || showStatus());
    form.addEventListener("input", ({ target }) => target.name.startsWith("typed-") && showStatus());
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

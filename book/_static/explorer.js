// On a screen, shows a live figure in place of the still one of a cell tagged explorer-coin or explorer-triangle.
// tests/book holds the numbers shown here to the package's.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const range = (n, from, to) => Array.from({ length: n + 1 }, (_, i) => from + ((to - from) * i) / n);
  const fixed = (x) => (x === -Infinity ? "−∞" : (Math.abs(x) < 5e-4 ? 0 : x).toFixed(3).replace("-", "−"));

  function logGamma(x) {
    if (x < 12) return logGamma(x + 1) - Math.log(x);
    return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + 1 / (12 * x) - 1 / (360 * x ** 3);
  }

  function digamma(x) {
    if (x < 12) return digamma(x + 1) - 1 / x;
    return Math.log(x) - 1 / (2 * x) - 1 / (12 * x ** 2) + 1 / (120 * x ** 4);
  }

  // The textbook formula, which is good to 1e-6 for the α that the controls reach.
  function dirichletEntropy(alpha) {
    const total = sum(alpha);
    const parts = alpha.map((a) => logGamma(a) - (a - 1) * digamma(a));
    return sum(parts) - logGamma(total) + (total - alpha.length) * digamma(total);
  }

  // Both return a distribution over the probability of heads that peaks at f. `height` is 1 there.
  function beta(f, weight) {
    const [a, b] = [1 + f * weight, 1 + (1 - f) * weight];
    return {
      entropy: dirichletEntropy([a, b]),
      sd: Math.sqrt((a * b) / (a + b + 1)) / (a + b),
      height: (x) => Math.exp(weight * (f * Math.log(x / f) + (1 - f) * Math.log((1 - x) / (1 - f)))),
    };
  }

  function cutGaussian(f, weight) {
    const energy = (x) => 2 * weight * (x - f) ** 2;
    const reach = 4.5 / Math.sqrt(weight);
    const xs = range(400, Math.max(0, f - reach), Math.min(1, f + reach));
    const simpson = (i) => ((i === 0 || i === 400 ? 1 : 2 + 2 * (i % 2)) * (xs[1] - xs[0])) / 3;
    const mass = xs.map((x, i) => simpson(i) * Math.exp(-energy(x)));
    const mean = (g) => sum(xs.map((x, i) => mass[i] * g(x))) / sum(mass);
    const centre = mean((x) => x);
    return {
      entropy: Math.log(sum(mass)) + mean(energy),
      sd: Math.sqrt(mean((x) => (x - centre) ** 2)),
      height: (x) => Math.exp(-energy(x)),
    };
  }

  const slider = (name, label, count, start) =>
    `<label>${label} <output data-shows="${name}" aria-hidden="true"></output>
     <input type="range" name="${name}" min="0" max="${count - 1}" value="${start}"></label>`;
  const menu = (name, label, options) =>
    `<label>${label}<select name="${name}">${options.map(([v, text]) => `<option value="${v}">${text}</option>`).join("")}</select></label>`;
  const ladder = (from, to) => range(to - from - 1, from, to - 1)
    .flatMap((p) => [1, 2, 5].map((m) => Number(`${m}e${Math.round(p)}`))).concat(Number(`1e${to}`));

  // A slider jumps to a finger at once. If the touch turns out to be a scroll, the browser cancels it.
  function ignoreScrolling(box, update) {
    for (const slider of box.querySelectorAll("[type=range]")) {
      let [before, scrolling] = [slider.value, false];
      slider.addEventListener("pointerdown", () => ([before, scrolling] = [slider.value, false]));
      slider.addEventListener("keydown", () => (scrolling = false));
      slider.addEventListener("input", () => scrolling && (slider.value = before));
      slider.addEventListener("pointercancel", () => {
        [slider.value, scrolling] = [before, true];
        update();
      });
    }
  }

  function mount(tag, html, draw) {
    for (const image of document.querySelectorAll(`.tag_${tag} figure img`)) {
      const box = Object.assign(document.createElement("div"), { className: `explorer ${tag}`, innerHTML: html });
      const still = image.closest("a") || image;
      still.classList.add("still"); // print.css shows it on paper only
      still.after(box);
      const show = (name, text) => (box.querySelector(`[data-shows="${name}"]`).textContent = text);
      const read = (name, values) => {
        const control = box.querySelector(`[name="${name}"]`);
        if (!values) return control.value;
        const text = values[control.value].toLocaleString("en");
        control.setAttribute("aria-valuetext", text);
        show(name, text);
        return values[control.value];
      };
      const update = () => draw(box, read, show);
      ignoreScrolling(box, update);
      box.addEventListener("input", update);
      // After Back, the browser puts the reader's settings into the controls, late and with no input event.
      addEventListener("pageshow", () => setTimeout(update));
      new ResizeObserver(update).observe(box);
      update();
    }
  }

  const LAMS = [0, ...ladder(-3, 2)];
  const SIZES = ladder(0, 5);
  const HEADS = range(18, 5, 95).map((percent) => Math.round(percent) / 100);

  mount("explorer-coin", `
    <p class="ours"><b>━ loss minimiser:</b> differential entropy <output data-shows="entropy"></output> nats</p>
    <p class="bayes"><b>┅ Bayes’ posterior:</b> differential entropy <output data-shows="bayes"></output> nats</p>
    <svg role="img" height="220" aria-label="The two densities over the probability of heads"></svg>
    <p class="reading" data-shows="reading" aria-live="polite"></p>
    <div class="controls">
      ${slider("n", "Tosses <i>N</i> =", SIZES.length, SIZES.indexOf(1000))}
      ${slider("lam", "Regularisation λ =", LAMS.length, LAMS.indexOf(0.1))}
      ${slider("heads", "True heads θ* =", HEADS.length, HEADS.indexOf(0.7))}
      ${menu("loss", "Loss", [["log_loss", "log-loss"], ["brier", "Brier loss"]])}
      ${menu("reduction", "Over the tosses it is", [["mean", "averaged"], ["sum", "summed"]])}
    </div>`, (box, read, show) => {
    const [n, lam, f] = [read("n", SIZES), read("lam", LAMS), read("heads", HEADS)];
    const summed = read("reduction") === "sum";
    const ours = lam ? (read("loss") === "brier" ? cutGaussian : beta)(f, (summed ? n : 1) / lam) : { entropy: -Infinity };
    const bayes = beta(f, n);
    show("entropy", fixed(ours.entropy));
    show("bayes", fixed(bayes.entropy));

    const ratio = ours.sd / bayes.sd;
    const times = (r) => Number(r.toPrecision(2)).toLocaleString("en");
    let width = ratio > 1 ? `${times(ratio)} times as wide as` : `${times(1 / ratio)} times narrower than`;
    if (Math.abs(ratio - 1) < 0.05) width = "about as wide as";
    if (Math.abs(ratio - 1) < 1e-12) width = "exactly as wide as";
    show("reading", !lam ? "At λ = 0 the minimiser is a single point: certain, however few the tosses."
      : `The minimiser is ${width} the posterior. ` +
        (summed ? "It narrows with N, but λ sets its width." : "Move N: the posterior responds, and the minimiser does not."));

    const svg = box.querySelector("svg");
    const [left, right, top, bottom] = [28, svg.clientWidth - 10, 12, 178];
    const px = (x) => (left + x * (right - left)).toFixed(1);
    const curve = (q, name, extra) => {
      const xs = q.height ? [...range(200, 0, 1), ...range(120, f - 6 * q.sd, f + 6 * q.sd)] : [];
      const points = xs.filter((x) => x >= 0 && x <= 1).sort((a, b) => a - b)
        .map((x) => `${px(x)},${(bottom - q.height(x) * (bottom - top)).toFixed(1)}`);
      const path = q.height ? `M${px(0)},${bottom}L${points.join("L")}L${px(1)},${bottom}` : `M${px(f)},${bottom}V${top}`;
      return `<path class="${name}" d="${path}" stroke="currentColor" stroke-width="2.5" ${extra}/>`;
    };
    svg.innerHTML = curve(ours, "ours", 'fill="currentColor" fill-opacity="0.15"')
      + curve(bayes, "bayes", 'fill="none" stroke-dasharray="6 3"')
      + `<path d="M${left},${top}V${bottom}H${right}" stroke="currentColor" fill="none"/><g text-anchor="middle">`
      + range(5, 0, 1).map((x) => `<text x="${px(x)}" y="196">${Number(x.toFixed(1))}</text>`).join("")
      + `<text x="${px(0.5)}" y="215">probability of heads</text>`
      + '<text transform="translate(14 95) rotate(-90)">density ÷ its peak</text></g>';
  });

  const ALPHAS = [0.1, 0.2, 0.5, 0.8, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100];

  mount("explorer-triangle", `
    <canvas width="600" height="560" role="img" aria-label="The Dirichlet density on the triangle"></canvas>
    <p class="reading" aria-live="polite">Mean <output data-shows="mean"></output>,
      differential entropy <output data-shows="entropy"></output> nats. Darker is denser.</p>
    <div class="controls">
      ${[5, 3, 2].map((a, k) => slider(`alpha${k}`, `α<sub>${k + 1}</sub> =`, ALPHAS.length, ALPHAS.indexOf(a))).join("")}
    </div>`, (box, read, show) => {
    const alpha = [0, 1, 2].map((k) => read(`alpha${k}`, ALPHAS));
    show("mean", `(${alpha.map((a) => fixed(a / sum(alpha))).join(", ")})`);
    show("entropy", fixed(dirichletEntropy(alpha)));

    const context = box.querySelector("canvas").getContext("2d");
    const image = context.createImageData(600, 560);
    const logs = new Float64Array(600 * 560).fill(NaN);
    let peak = -Infinity;
    for (let i = 0; i < logs.length; i++) {
      const first = (513.5 - Math.floor(i / 600)) / 468;
      const third = ((i % 600) - 29.5) / 540 - first / 2;
      const second = 1 - first - third;
      if (Math.min(first, second, third) <= 0) continue;
      logs[i] = (alpha[0] - 1) * Math.log(first) + (alpha[1] - 1) * Math.log(second) + (alpha[2] - 1) * Math.log(third);
      // A density that is unbounded at the edge is scaled by its interior.
      if (Math.min(first, second, third) > 0.015) peak = Math.max(peak, logs[i]);
    }
    image.data.fill(255);
    logs.forEach((value, i) => {
      const shade = Math.min(Math.exp(value - peak), 1);
      if (shade >= 0) image.data.set([247 - 239 * shade, 251 - 175 * shade, 255 - 110 * shade], 4 * i);
    });
    context.putImageData(image, 0, 0);
    Object.assign(context, { font: "24px sans-serif", textAlign: "center", fillStyle: "#222", strokeStyle: "#444", lineWidth: 2 });
    context.stroke(new Path2D("M300,46L30,514H570Z"));
    [["θ₁ = 1", 300, 32], ["θ₂ = 1", 50, 546], ["θ₃ = 1", 550, 546]].forEach((text) => context.fillText(...text));
  });
});

// Which controls each proof gets, where its buttons put them, and the words for its hypotheses.
const presets = (() => {
  const hundredths = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => (from + i) / 100);
  const upTo = (last) => Array.from({ length: last + 1 }, (_, i) => i);
  const LAMBDAS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 5, 10];
  const ATOMS = [1, 2, 3];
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
  // `reasons` has the steps whose printed reason is a hypothesis, with that one's number.
  const atoms = (positions, weights) => Object.fromEntries([
    ...ATOMS.map((n) => [`atom${n}`, positions[n - 1]]),
    ...ATOMS.map((n) => [`weight${n}`, weights[n - 1]]),
  ]);
  const PANELS = {
    "theorem-1-exists": {
      measure: "Q",
      hypotheses: ["the loss is convex", "the mean is the best one", "U is least at a Dirac measure"],
      reasons: { 2: 1, 3: 2 },
      typical: { ...atoms([0.45, 0.65, 0.9], [0.3, 0.4, 0.3]), heads: 7, tails: 3, loss: "brier" },
      equality: atoms([0.45, 0.7, 0.9], [0, 1, 0]),
      broken: { ...atoms([0.05, 0.65, 0.35], [0.5, 0, 0.5]), loss: "spherical" },
      shows: {
        typical: "A spread-out Q pays for its spread, and for its mean.",
        equality: "Q is the best Dirac measure, so no line has slack.",
        broken: "The spherical score, 1 − θ<sub>y</sub>/‖θ‖, is not convex between these atoms.",
      },
    },
    "theorem-2-proof": {
      measure: "Q̃",
      displayed: "hypothesis-theorem-2-proof-6",
      hypotheses: [
        "the loss is finite", "Q̃ lives on the set", "the loss is Lipschitz", "Q̃ has entropy",
        "all mass is in the ball", "λ exceeds the threshold",
      ],
      reasons: { 8: 3, 9: 6 },
      lipschitz: 3,
      buttons: { equality: "At radius" }, // no strictly proper loss makes a printed inequality tight
      typical: { ...atoms([0.62, 0.72, 0.8], [0.3, 0.4, 0.3]), truth: 0.7, lam: 0.5, radius: "auto", loss: "brier" },
      equality: { ...atoms([0.4, 0.72, 0.6], [0.5, 0, 0.5]), truth: 0.5 },
      broken: { ...atoms([0.1, 0.72, 0.2], [0.5, 0, 0.5]), lam: 0.1, radius: 0.1 },
      shows: {
        typical: "A rival near the truth beats it.",
        equality: `Both atoms lie at the radius, so the folded <a href="#step-theorem-2-proof-4">step 4</a> has no slack.
          The printed inequalities keep theirs.`,
        broken: "With no mass near the truth the threshold is 0, yet Q̃ loses.",
      },
    },
    "theorem-3-proof": {
      measure: "Q",
      hypotheses: ["the loss is finite", "the minimiser has the least risk", "the minimiser's Jensen gap is at least ε", "λ is small enough"],
      reasons: { 6: 2, 7: 3, 8: 4 },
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
  const LOSSES = {
    brier: "The Brier loss is the squared distance of θ from the label's vertex.",
    log_loss: "The log-loss is −log θ<sub>y</sub>, for the label y.",
    spherical: "The spherical score is 1 − θ<sub>y</sub>/‖θ‖, for the label y.",
  };

  return { ATOMS, CONTROLS, LOSSES, PANELS, PRESETS, TERMS };
})();

// Findings in words: at each hypothesis and line, and all together in the panel's status.
const wording = (() => {
  const { ONE, isInfinite, sign, toFloat } = digits;
  const { LABELS, value } = terms;
  const { result } = numerals;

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
  const CAUSES = {
    division: "the entropy is 0",
    tooClose: "the difference is lost in rounding",
    unsure: "not all values can be tried",
    onlyTried: "not all values can be tried",
    infinite: "a loss is infinite",
    unmet: "what is supposed there is not so",
  };
  const FEWEST_DIGITS = 5, MOST_DIGITS = 15;

  // A label, a number, a point by its probability of heads, or a measure.
  function described(x) {
    if (typeof x === "number") return x === 0 ? "heads" : "tails";
    if (typeof x === "bigint") return result(toFloat(x));
    if (Array.isArray(x)) return described(x[0]);
    return x.atoms.map(({ weight, point }) => `${described(weight)} at ${described(point)}`).join(", ");
  }

  // Unequal sides get as many digits as tell them apart.
  function comparison({ lhs, relation, rhs, slack }) {
    let digits = FEWEST_DIGITS;
    while (slack && digits < MOST_DIGITS && result(lhs, digits) === result(rhs, digits)) digits++;
    const number = (name, x) => `<span class="${name}">${result(x, digits)}</span>`;
    return `<span class="sides">${number("lhs", lhs)} ${SIGNS[relation]} ${number("rhs", rhs)}</span>`;
  }

  // `unfounded`: why the line's printed reason is false, though its sides compare as they should.
  // `infinite`: where the loss is infinite, if anywhere.
  function reading(found, withSides, unfounded, infinite) {
    const word = unfounded ? "its reason fails" : WORDS[found.holds];
    const sides = withSides && found.sides?.terms[1]?.[0] !== "Infinity" && found.sides;
    const gap = sides && sides.relation !== "==" ? ` <span class="gap">slack <span class="slack">${result(sides.slack)}</span></span>` : "";
    const place = (x) => `${x.atoms ? "the distribution with " : Array.isArray(x) ? "θ = " : ""}${described(x)}`;
    const notes = [
      unfounded && `The sides still compare as printed, but it is not true that ${unfounded}.`,
      found.reason === "unmet" && infinite ? `This step supposes a finite loss, but ${infinite}.` : NOTES[found.cause ?? found.reason],
      sides?.where?.length && `For ${sides.where.map(place).join(" and ")}.`,
    ];
    return `<b class="here here-${word.replaceAll(" ", "-")}">${word} here</b> ${sides ? comparison(sides) : ""}${gap}
      <small class="note">${notes.filter(Boolean).join(" ")}</small>`;
  }

  const infiniteFor = (point, loss) =>
    LABELS.filter((label) => isInfinite(value(["L1", "point", "label"], { point, label, loss: formulas.losses[loss] })));

  // Where the loss is infinite, if it is. `points` has the atoms and θ*, by their names.
  function infinity(given, points, measure) {
    for (const [name, point] of Object.entries(points)) {
      const [label] = infiniteFor(point, given.loss);
      if (label === undefined) continue;
      const counts = sign((given.counts ?? given.theta_star)[label]) > 0;
      return `${name} gives ${described(label)} no chance, so ${counts ? `the risk of ${measure}` : "its loss there"} is infinite`;
    }
    return "";
  }

  // Why no Lipschitz constant will do, if that is because of the edge.
  function atTheEdge({ theta_star, loss }, radius) {
    const edges = [[0n, ONE], [ONE, 0n]].filter((edge) => sign(radius - terms.distance(edge, theta_star)) >= 0);
    const isSteep = edges.some((edge) => infiniteFor(edge, loss).length);
    return isSteep ? ` in the ball, which reaches the edge, where the ${formulas.losses[loss].title} is infinite` : "";
  }

  // What cannot be told comes first. A hypothesis has its `name` and any `detail`, and a line whether it is `open`.
  function status({ hypotheses, lines, infinite }) {
    const link = (found, text) => `<a href="#${found.id}">${text}</a>`;
    const step = (found, word = "step") => link(found, `${word}&nbsp;${found.id.split("-").at(-1)}`);
    const named = (found) => link(found, found.name) + (found.detail ?? "");
    const sentences = [];

    const untold = (found) => found.holds === null && (found.open !== false || found.reason === "tooClose");
    const [doubts, unsettled] = [hypotheses.filter(untold), lines.filter(untold)];
    if (doubts.length || unsettled.length) {
      const some = unsettled.length > 1 ? `${link(unsettled[0], `${unsettled.length} steps`)} hold` : `${unsettled.map((found) => step(found))} holds`;
      const questions = [...doubts.map(named), ...(unsettled.length ? [some] : [])];
      const cause = ({ cause, reason }) => (["infinite", "unmet"].includes(cause ?? reason) && infinite) || CAUSES[cause ?? reason];
      const causes = new Set([...doubts, ...unsettled].map(cause).filter(Boolean));
      sentences.push(`<span class="untold">Cannot tell whether ${questions.join(", or whether ")}: ${[...causes].join("; ")}.</span>`);
    }

    const broken = hypotheses.filter((found) => found.holds === false);
    if (broken.length) sentences.push(`<span class="broken">It is not true here that ${broken.map(named).join(", nor that ")}.</span>`);
    const failing = lines.filter((found) => found.holds === false);
    const first = failing.find((found) => found.open) ?? failing[0];
    const others = failing.filter((found) => found !== first);
    if (first) {
      const sides = first.sides ? `: ${comparison(first.sides)} is false` : "";
      const more = others.length ? ` Also false: ${others.map((found) => step(found)).join(", ")}.` : "";
      sentences.push(`<span class="broken">${step(first, first.open ? "Step" : "Folded step")} fails${sides}.${more}</span>`);
    }

    if (!sentences.length) return "No hypothesis fails. No step fails.";
    if (!first && !unsettled.length) sentences.push("The sides of each line still compare as printed.");
    return sentences.join(" ");
  }

  return { atTheEdge, described, infinity, reading, status };
})();

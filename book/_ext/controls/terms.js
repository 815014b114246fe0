// The value of a term for a coin. The build writes the terms into `formulas` from the checked
// objects, and this file follows leveltwo.proofs.values.readers_evaluator.
//
// A point is an array of two numbers, a label is 0 or 1, and a measure is { atoms: [{ weight, point }] }.
// `values` has the variables, the `loss`, and the `coordinate` at which a vector is being evaluated.
const terms = (() => {
  const { ONE, NoValue, abs, add, decimal, divide, exp, isInfinite, log, power, ratio, sign, sum, times } = digits;
  const LABELS = [0, 1];
  const FAINTEST = decimal(formulas.faintest);

  const distance = (a, b) => sum(LABELS.map((k) => abs(a[k] - b[k])));
  const weighted = (weight, body) => (sign(weight) === 0 ? 0n : times(weight, body()));
  const uniform = (points) => ({ atoms: points.map((point) => ({ weight: ratio(1, points.length), point })) });
  const pointsOf = (measure) => measure.atoms.map((atom) => atom.point);

  function value(term, values) {
    if (typeof term === "string") {
      return Array.isArray(values[term]) ? values[term][values.coordinate] : values[term];
    }
    const [kind, ...parts] = term;
    return KINDS[kind](values, ...parts);
  }

  const vector = (term, values) => LABELS.map((coordinate) => value(term, { ...values, coordinate }));
  const bound = (values, body, variable) => (x) => value(body, { ...values, [variable]: x });

  function call({ parameters, body }, given, values) {
    const inner = { ...values };
    parameters.forEach((parameter, i) => {
      inner[parameter] = parameter.startsWith("Point") ? vector(given[i], values) : value(given[i], values);
    });
    return value(body, inner);
  }

  // Atoms of weight 0 are left out, and those at one point are merged.
  function merged(atoms) {
    const distinct = [];
    for (const { weight, point } of atoms.filter((atom) => sign(atom.weight))) {
      const twin = distinct.find((atom) => sign(distance(atom.point, point)) === 0);
      if (twin) twin.weight += weight;
      else distinct.push({ weight, point });
    }
    return { atoms: distinct };
  }

  function largest(numbers) {
    if (!numbers.length) throw new NoValue();
    return numbers.reduce((x, y) => (y > x ? y : x));
  }

  function tempered(values, body, measure, lambda, variable) {
    const points = pointsOf(value(measure, values));
    const costs = points.map(bound(values, body, variable));
    const [least, weight] = [-largest(costs.map((cost) => -cost)), value(lambda, values)];
    if (sign(weight) === 0 || isInfinite(least)) {
      return uniform([points[costs.findIndex((cost) => cost === least || sign(add(cost, -least)) === 0)]]);
    }
    const exponents = costs.map((cost) => divide(add(least, -cost), weight));
    const factors = exponents.map((x) => (x > -FAINTEST ? exp(x) : 0n));
    const dropped = exponents.some((x) => x <= -FAINTEST && !isInfinite(x));
    return { ...merged(points.map((point, i) => ({ weight: divide(factors[i], sum(factors)), point }))), dropped };
  }

  function corners(values, point, radius) {
    const [centre, reach] = [vector(point, values), value(radius, values) / 2n];
    return uniform(LABELS.map((loses) => {
      const moved = centre[loses] < reach ? centre[loses] : reach;
      return centre.map((x, k) => (k === loses ? x - moved : x + moved));
    }));
  }

  // The build fails if a formula has a kind that is not a key here, or of FORMULAS in findings.js.
  const KINDS = {
    Rational: (values, top, bottom) => ratio(top, bottom),
    Infinity: () => Infinity,
    Add: (values, ...terms) => sum(terms.map((term) => value(term, values))),
    Mul: (values, ...terms) => terms.map((term) => value(term, values)).reduce(times),
    Pow: (values, base, exponent) => power(value(base, values), value(exponent, values)),
    Abs: (values, x) => abs(value(x, values)),
    log: (values, x) => log(value(x, values)),
    Positive: (values, x) => (sign(value(x, values)) > 0 ? ONE : 0n),
    Same: (values, first, second) => (values[first] === values[second] ? ONE : 0n),
    Weighted: (values, weight, x) => weighted(value(weight, values), () => value(x, values)),
    Coordinate: (values, x, label) => value(x, { ...values, coordinate: values[label] }),
    Call: (values, name, ...given) => call(values[name], given, values),
    L1: (values, ...given) => call(values.loss, given, values),
    ENT: (values, q) => -sum(value(q, values).atoms.map(({ weight }) => times(weight, log(weight)))),
    OverClasses: (values, body, variable) => sum(LABELS.map(bound(values, body, variable))),
    OverLabels(values, body, point, variable) {
      const at = bound(values, body, variable);
      return sum(vector(point, values).map((chance, label) => weighted(chance, () => at(label))));
    },
    Expect(values, body, measure, variable) {
      const at = bound(values, body, variable);
      return sum(value(measure, values).atoms.map(({ weight, point }) => times(weight, at(point))));
    },
    Atoms(values, weight, point, ...rest) {
      const atom = { weight: value(weight, values), point: vector(point, values) };
      return merged([atom, ...(rest.length ? KINDS.Atoms(values, ...rest).atoms : [])]);
    },

    // What a proof chooses.
    Minimiser: (values, frequencies) => value(frequencies, values), // the menu's losses are strictly proper
    Largest(values, body, measure, variable) {
      const found = pointsOf(value(measure, values)).map(bound(values, body, variable));
      return largest(found.filter((x) => !isInfinite(x)));
    },
    LargestOverLabels: (values, body, variable) => largest(LABELS.map(bound(values, body, variable))),
    Carrier(values, ...measures) {
      const atoms = measures.reverse().flatMap((measure) => value(measure, values).atoms);
      return uniform(pointsOf(merged(atoms)));
    },
    Corners: corners,
    Tempered: tempered,
  };

  return { LABELS, distance, merged, pointsOf, value, vector };
})();

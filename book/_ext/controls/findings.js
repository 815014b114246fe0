// Whether each hypothesis and each line of a proof holds for a coin, and the comparison that best shows it.
// This follows leveltwo.proofs.values.findings, and tests/book holds its answers to those of `at`.
//
// A finding has `holds`, which is null if there is no verdict, and then a `reason`. It may have `sides`.
// `everywhere` is false if a "for every" was tried at some values only, and `unmet` if a premise is false.
const findings = (() => {
  const { NoValue, add, isInfinite, sign, toFloat } = digits;
  const { LABELS, distance, pointsOf, value, vector } = terms;
  const ALLOWED = { "==": [0], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] }; // signs of lhs − rhs
  const VISIBLE = 1e-13;

  const mentions = (term, variable) => term === variable || (Array.isArray(term) && term.some((x) => mentions(x, variable)));
  const tightest = (findings) => findings.reduce((a, b) => (b.sides?.slack < a.sides?.slack ? b : a));

  // An inequality that rounding could turn has no verdict. `dropped`: a weight was too faint to keep.
  function compared(terms, left, relation, right, dropped) {
    if (left === right && isInfinite(left) && terms[1][0] !== "Infinity") throw new NoValue();
    const gap = left === right ? 0n : add(left, -right);
    const size = sign(gap) ? toFloat(gap) : 0;
    const visible = isInfinite(left) || Math.abs(size) > VISIBLE * Math.abs(toFloat(left));
    const slack = !visible ? 0 : relation === "==" ? -Math.abs(size) : relation.startsWith(">") ? size : -size;
    const sides = { terms, lhs: toFloat(left), relation, rhs: toFloat(right), slack, where: [] };
    if (!visible && (size || (dropped && relation !== "=="))) return { holds: null, reason: "tooClose", everywhere: true, sides };
    return { holds: ALLOWED[relation].includes(sign(gap)), everywhere: true, sides };
  }

  // The verdict on findings that must all hold. Unless one fails, the sides are those of `shown`.
  function worst(findings, shown) {
    const failed = findings.filter((found) => found.holds === false);
    if (failed.length) return tightest(failed);
    const unsure = findings.find((found) => found.holds === null);
    if (unsure) return { ...(unsure.sides ? unsure : shown), holds: null, reason: unsure.reason, unmet: false };
    return { ...shown, everywhere: findings.every((found) => found.everywhere) };
  }

  // Those that show most: with sides and with their premises met, or at least with sides.
  function telling(findings) {
    const sided = findings.filter((found) => found.sides);
    return [sided.filter((found) => !found.unmet), sided, findings].find((some) => some.length);
  }

  // The values to show, others that count only if they fail, and whether these are all there are.
  function candidates(values, variable, [range, measure]) {
    if (range === "labels") return [LABELS, [], true];
    if (range === "atoms") return [pointsOf(value(measure, values)), [], true];
    const measures = values.inPlay.filter((x) => x.atoms);
    if (range === "measures") return [[values.own[variable]], measures, false];
    return [pointsOf(values.q), [...values.inPlay.filter(Array.isArray), ...measures.flatMap(pointsOf)], false];
  }

  const FORMULAS = {
    NoMeaning: () => ({ holds: null, reason: "learner", everywhere: true }),
    Compare: (values, lhs, relation, rhs) =>
      compared([lhs, rhs], value(lhs, values), relation, value(rhs, values), values.inPlay.some((x) => x.dropped)),
    Within(values, point, set) {
      const distances = pointsOf(value(set, values)).map((atom) => distance(atom, vector(point, values)));
      return compared([], distances.reduce((x, y) => (y < x ? y : x)), "==", 0n);
    },
    And(values, ...parts) {
      const findings = [];
      for (const part of parts) {
        findings.push(find(part, values));
        if (findings.at(-1).holds === false) return findings.at(-1); // the later parts may have no value
      }
      return worst(findings, telling(findings).at(-1));
    },
    Implies(values, premise, conclusion) {
      const [supposed, found] = [find(premise, values), find(conclusion, values)];
      if (supposed.holds === false || supposed.reason === "noValue") {
        return { ...found, holds: true, reason: "", cause: undefined, everywhere: supposed.everywhere, unmet: true };
      }
      if (found.holds === false && !(supposed.holds && supposed.everywhere)) {
        return { ...found, holds: null, reason: supposed.reason || "unsure" };
      }
      return found;
    },
    ForAll(values, body, variable, range) {
      function instance(x) {
        const found = find(body, { ...values, [variable]: x });
        if (x !== values.own[variable] && mentions(found.sides?.terms, variable)) found.sides.where.unshift(x);
        return found;
      }
      const [own, others, complete] = candidates(values, variable, range);
      const [findings, rivals] = [own.map(instance), others.map(instance)];
      let shown = tightest(telling(findings));
      if (shown.unmet) shown = telling([shown, ...rivals])[0];
      const found = worst([...findings, ...rivals.filter((rival) => rival.holds !== null)], shown);
      return found.holds && !complete ? { ...found, everywhere: false } : found;
    },
  };

  function unlessUndefined(compute, otherwise) {
    try {
      return compute();
    } catch (error) {
      if (error instanceof NoValue) return otherwise && { ...otherwise, cause: error.message || "infinite" };
      throw error;
    }
  }

  function find([kind, ...parts], values) {
    const noValue = { holds: null, reason: "noValue", everywhere: true };
    return unlessUndefined(() => FORMULAS[kind](values, ...parts), noValue);
  }

  // The first of its terms that has a value of the right sign, and whether that is a stand-in.
  // A function stands for itself.
  function choose(choice, values) {
    const least = choice.positive ? 1 : choice.nonnegative ? 0 : -1;
    const fits = (x) => x !== null && (x.atoms || (typeof x === "bigint" && sign(x) >= least));
    if (choice.body) return [choice, false];
    const candidates = choice.terms.map((x) => unlessUndefined(() => value(x, values), null));
    const first = candidates.findIndex(fits);
    return [candidates[first], choice.hasStandIn && first === candidates.length - 1];
  }

  // `given` has q, counts as frequencies, theta_star, lam, the loss's name, and any choices that the reader set.
  function at(proof, given) {
    const own = Object.fromEntries(Object.entries(proof.inputs).map(([variable, name]) => [variable, given[name]]));
    const loss = formulas.losses[given.loss];
    const standsIn = {};
    for (const choice of proof.choices) {
      const set = given[choice.name] ?? null;
      [own[choice.variable], standsIn[choice.variable]] = set === null ? choose(choice, { ...own, loss }) : [set, false];
    }
    const inPlay = [...Object.values(own), ...proof.tried.map((term) => value(term, own))];
    const values = { ...own, own, inPlay, loss, q: given.q };
    const all = (formulas) => Object.entries(formulas).map(([id, formula]) => ({ id, ...find(formula, values) }));
    // Values that were only tried show that a "for every" holds only where they are known to decide it.
    const judged = (found, decided) =>
      !found.holds || found.everywhere || decided ? found : { ...found, holds: null, reason: "onlyTried" };
    const hypotheses = all(proof.hypotheses).map((found) => {
      if (found.reason === "noValue") return { ...found, holds: false };
      return judged(found, proof.decidedFor[found.id].some((key) => key === "any" || key === loss.key));
    });
    const follows = hypotheses.every((found) => found.holds);
    const lines = all(proof.lines).map((found) => (found.unmet ? { ...found, holds: null, reason: "unmet" } : judged(found, follows)));
    return { chosen: own, standsIn, hypotheses, lines };
  }

  return { at };
})();

// Arithmetic to 120 decimal places. At a small λ the minimiser has weights such as 1e-40, and whether a
// hypothesis holds turns on them. A number is a BigInt that counts units of the last place, or ±Infinity.
const digits = (() => {
  const ONE = 10n ** 120n;
  const TIE = 10n ** 30n; // a smaller number is rounding error
  const HALVINGS = 16n; // these make the exponential's series short
  const REFINEMENTS = 3; // of a logarithm in floats; each one triples its digits

  // Thrown for a term that has no value, such as ∞ − ∞.
  class NoValue extends Error {}

  const isInfinite = (x) => typeof x === "number";
  const ratio = (top, bottom) => (BigInt(top) * ONE) / BigInt(bottom);
  const decimal = (x) => ratio(Math.round(x * 1e9), 1e9);
  const toFloat = (x) => (isInfinite(x) ? x : Number(x) / Number(ONE));
  const sign = (x) => (isInfinite(x) ? Math.sign(x) : Number(x > TIE) - Number(x < -TIE));
  const abs = (x) => (x < 0 ? -x : x);

  function extended(x) {
    if (Number.isNaN(x)) throw new NoValue();
    return x;
  }

  function add(x, y) {
    return isInfinite(x) || isInfinite(y) ? extended(toFloat(x) + toFloat(y)) : x + y;
  }

  function times(x, y) {
    return isInfinite(x) || isInfinite(y) ? extended(sign(x) * sign(y) * Infinity) : (x * y) / ONE;
  }

  function divide(x, y) {
    if (sign(y) === 0) throw new NoValue("division");
    return isInfinite(x) ? times(x, y) : (x * ONE) / y;
  }

  function exp(x) {
    const small = x >> HALVINGS;
    let total = ONE;
    for (let n = 1n, term = small; term !== 0n; n++, term = times(term, small) / n) total += term;
    for (let n = 0n; n < HALVINGS; n++) total = times(total, total);
    return total;
  }

  // By Halley's method.
  function log(x) {
    if (sign(x) === 0) return -Infinity;
    let y = decimal(Math.log(toFloat(x)));
    for (let n = 0; n < REFINEMENTS; n++) {
      const power = exp(y);
      y += 2n * divide(x - power, x + power);
    }
    return y;
  }

  function power(base, exponent) {
    if (exponent < 0n) return divide(ONE, power(base, -exponent));
    if (exponent % ONE !== 0n) return exp(times(exponent, log(base)));
    return exponent === 0n ? ONE : times(base, power(base, exponent - ONE));
  }

  const sum = (terms) => terms.reduce(add, 0n);
  return { ONE, NoValue, abs, add, decimal, divide, exp, isInfinite, log, power, ratio, sign, sum, times, toFloat };
})();

// Numbers as a reader types them, and as the page writes them.
const numerals = (() => {
  const { decimal, ratio } = digits;
  const PLACES = 6; // decimals that a typed number may have
  const DENOMINATORS = Array.from({ length: 1000 }, (_, i) => i + 1); // that a typed fraction may have
  const DIGITS = 5; // of a result

  const isDecimal = (x) => x === Number(x.toFixed(PLACES));
  const denominator = (x) => DENOMINATORS.find((q) => Math.round(x * q) / q === x);
  const asFraction = (x) => [Math.round(x * denominator(x)), denominator(x)];

  // A setting is a short decimal or a fraction, so both of these are exact.
  const exact = (x) => (isDecimal(x) ? decimal(x) : ratio(...asFraction(x)));
  const setting = (x) => (typeof x === "string" || isDecimal(x) ? String(x) : asFraction(x).join("/"));

  function result(x, digits = DIGITS) {
    const rounded = Number(x.toPrecision(digits));
    const text = rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
    return text.replace("Infinity", "∞").replaceAll("-", "−");
  }

  // { value } for a text that the control takes, and otherwise { refusal }.
  function typed(text, { label, least, most, whole, stops }) {
    text = text.trim();
    if (stops[0] === "auto" && ["", "auto"].includes(text.toLowerCase())) return { value: "auto" };
    if (whole && /^[1-9]\d{0,2}([,\s]\d{3})+$/.test(text)) text = text.replace(/\D/g, "");
    if ((whole ? /^[1-9]\d{0,2}\.\d{3}$/ : /^[1-9]\d{0,2},\d{3}$/).test(text)) {
      const [small, large] = [".", ""].map((mark) => Number(text.replace(/\D/, mark)));
      if (large <= most) return { refusal: `Is ${label} ${small} or ${large}? Type one of those.` };
    }
    const fraction = /^(\d+) *\/ *(\d+)$/.exec(text);
    const isNumber = /^\+?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text);
    const value = fraction ? fraction[1] / fraction[2] : isNumber ? Number(text.replace(",", ".")) : NaN;
    const isShort = whole ? Number.isInteger(value) : isDecimal(value) || (fraction && denominator(value));
    if (value >= least && value <= most && isShort) return { value };
    const kind = whole ? "a whole number" : "a number";
    const form = whole ? "" : `, with at most ${PLACES} decimals or as a fraction such as 1/3`;
    return { refusal: `Give ${label} ${kind} from ${least} to ${most}${form}.` };
  }

  return { exact, result, setting, typed };
})();

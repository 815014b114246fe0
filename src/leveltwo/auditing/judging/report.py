"""The result of an audit, as text, HTML, JSON types and LaTeX."""

import html
import json
import textwrap
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any

from leveltwo.auditing.judging.sampling import Curve
from leveltwo.auditing.judging.verdicts import Finding, vector

_QUESTIONS = {
    "shrinks": "shrinks (A1)",
    "concentrates": "concentrates (A2)",
    "covers": "covers (our addition)",
}
_COLUMNS = 80
_ASCII = str.maketrans(
    {
        "α": "alpha",
        "β": "beta",
        "λ": "lambda",
        "θ": "theta",
        "≥": ">=",
        "−": "-",
        "×": "x",
        "·": "*",
        "…": "...",
    }
)
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "…": r"\ldots{}", "\n": " "}
    | {"α": r"$\alpha$", "β": r"$\beta$", "λ": r"$\lambda$", "θ": r"$\theta$", "×": r"$\times$"}
)


@dataclass(frozen=True)
class Report:
    """The result of an audit. It prints as text, shows in a notebook, and is true if it `passed`.

    Attributes
    ----------
    shrinks
        A1: does expected mutual information fall with N, by 10% or more, and never rise by as much?
    concentrates
        A2: does the prediction approach the Dirac measure at θ*, as far as the largest N shows?
    covers
        Do 90% intervals hold θ* between 85% and 95% of the time? This test is ours, not the paper's.
    curves
        The figures behind the verdicts: one `Curve` for each θ* and N.
    name, penalty
        The names of what was audited and of its penalty, which is None if it has none.
    arguments
        Which of the loss's parameters got α, and which the label.
    alpha_range
        The least and the most α_k that were searched. It is None for a learner.
    calls
        How often the learner was called, or the loss and the penalty evaluated at one example.
    method
        What was searched and sampled, in words.
    """

    shrinks: Finding
    concentrates: Finding
    covers: Finding
    curves: tuple[Curve, ...]
    _: KW_ONLY
    name: str = ""
    arguments: str = ""
    penalty: str | None = None
    alpha_range: tuple[float, float] | None = None
    calls: int = 0
    method: str = ""

    @property
    def passed(self) -> bool:
        """Whether no violation was found on all three. An inconclusive answer does not pass."""
        return all((self.shrinks, self.concentrates, self.covers))

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """``version`` (1), ``passed`` and every attribute, in the types that JSON has."""
        return {"version": 1, "passed": self.passed, **json.loads(json.dumps(asdict(self)))}

    def to_latex(self) -> str:
        r"""One row of a ``tabular``: the name, the penalty, the range of α, K, θ*, N and the verdicts.

        Examples
        --------
        >>> import leveltwo as lt
        >>> def fixed_width(counts, rng):
        ...     return lt.Dirichlet(1 + 10 * counts / counts.sum())
        ...
        >>> print(lt.audit_learner(fixed_width, thetas=[0.7, 0.3], sizes=[100, 1000]).to_latex())
        fixed\_width & -- & -- & 2 & (0.7, 0.3) & 100, 1000 & violated & violated & violated \\
        """
        penalty = span = "--"
        if self.alpha_range:
            penalty = (self.penalty or "none").translate(LATEX)
            span = f"$[{', '.join(map(_latex_number, self.alpha_range))}]$"
        thetas = ", ".join(dict.fromkeys(vector(curve.theta, 4) for curve in self.curves)).translate(LATEX)
        sizes = ", ".join(dict.fromkeys(str(curve.n) for curve in self.curves))
        cells = [self.name.translate(LATEX), penalty, span, str(len(self.curves[0].theta)), thetas, sizes]
        return " & ".join([*cells, *(finding.verdict for _, finding in self._rows())]) + r" \\"

    def _rows(self) -> list[tuple[str, Finding]]:
        return [(title, getattr(self, question)) for question, title in _QUESTIONS.items()]

    def _heading(self) -> str:
        classes = f"{len(self.curves[0].theta)} classes"
        if self.alpha_range is None:
            return f"Audit of the learner {self.name}, for {classes}."
        penalty = f"the penalty {self.penalty}" if self.penalty else "no penalty"
        least, most = (f"{end:g}".replace("e+", "e") for end in self.alpha_range)
        loss = f"{self.name} {self.arguments}".rstrip()
        return f"Audit of the loss {loss} with {penalty}, for {classes} and α from {least} to {most}."

    def __str__(self) -> str:
        blocks = [
            f"{title}: {finding.verdict}\n{_paragraph(finding.reason, indent='    ')}"
            for title, finding in self._rows()
        ]
        return "\n\n".join([_paragraph(self._heading()), *blocks, _paragraph(self.method)])

    def __repr__(self) -> str:
        """Short, for the message of a failed ``assert``."""
        answers = ", ".join(f"{question}={getattr(self, question).verdict!r}" for question in _QUESTIONS)
        return f"<Report of {self.name}: {answers}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<dt>{title}: {finding.verdict}</dt><dd>{html.escape(finding.reason)}</dd>"
            for title, finding in self._rows()
        )
        return (
            f'<div class="audit tex2jax_ignore mathjax_ignore"><p>{html.escape(self._heading())}</p>'
            f"<dl>{rows}</dl><p><small>{html.escape(self.method)}</small></p></div>"
        )


def _paragraph(text: str, indent: str = "") -> str:
    """Greek letters and signs are spelt out, since Windows writes redirected output in a code page."""
    return textwrap.fill(
        text.translate(_ASCII),
        _COLUMNS,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _latex_number(value: float) -> str:
    mantissa, _, exponent = f"{value:g}".partition("e")
    if not exponent:
        return mantissa
    return ("" if mantissa == "1" else rf"{mantissa} \cdot ") + f"10^{{{int(exponent)}}}"

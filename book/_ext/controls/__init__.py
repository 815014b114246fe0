"""A Sphinx extension that gives the three printed proofs their controls.

It writes one script: the proofs' formulas, taken from the checked objects, and the files beside this one.
"""

import json
import re
from pathlib import Path
from typing import Any

from leveltwo.display.formulas import for_the_page
from leveltwo.paper.appendix.index import CLAIMS  # unchecked here: each chapter has checked its own

_PROOFS = ("theorem-1-exists", "theorem-2-proof", "theorem-3-proof")
# Each part needs those before it.
_PARTS = ("digits.js", "terms.js", "findings.js", "numerals.js", "presets.js", "status.js", "panel.js")
_RANGES = ("labels", "atoms", "measures", "points")  # of a "for every"
_SCRIPT = "proof-controls.js"


def require_known_kinds(formulas: str, script: str) -> None:
    """A tree is ``["Kind", …]``, and the script has a key for each kind that it can evaluate."""
    tables = re.findall(r"const (?:KINDS|FORMULAS) = \{(.*?)\n  \};", script, re.DOTALL)
    known = re.findall(r"^    (\w+)[:(]", "".join(tables), re.MULTILINE)
    trees = re.sub(r'"decidedFor": \{.*?\}', "", formulas)
    if missing := set(re.findall(r'\["(\w+)"', trees)) - {*known, *_RANGES}:
        raise ValueError(
            f"The controls cannot evaluate {', '.join(sorted(missing))}; add it to KINDS in terms.js."
        )


def write_script(app: Any) -> None:
    if app.builder.format != "html":
        return
    formulas = json.dumps(for_the_page([CLAIMS[id] for id in _PROOFS]))
    parts = [Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _PARTS]
    require_known_kinds(formulas, "".join(parts))
    script = "\n".join(['"use strict";', "{", f"const formulas = {formulas};", *parts, "}"])
    target = Path(app.outdir, "_static", _SCRIPT)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(script, encoding="utf-8")


def add_script(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if any(CLAIMS[id].chapter == page for id in _PROOFS):
        app.add_js_file(_SCRIPT, loading_method="defer")


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", write_script)
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True}

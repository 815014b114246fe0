import importlib.util
import random
from pathlib import Path

import numpy as np
import pytest

from leveltwo.paper.appendix.index import CLAIMS

from .conftest import on

PROOFS = ["theorem-1-exists", "theorem-2-proof", "theorem-3-proof"]
on_each_proof = pytest.mark.parametrize(("id", "chapter"), [(id, CLAIMS[id].chapter) for id in PROOFS])
CONTROLS = Path(__file__).parents[2] / "book" / "_ext" / "controls"
VERDICTS = {"holds here": True, "its reason fails here": True, "fails here": False, "no verdict here": None}
READ = """() => ({
    controls: Object.fromEntries([...document.querySelectorAll('.proof-panel :is(label input, select)')].map(
        e => [e.name.replace('typed-', ''), e.value])),
    rows: Object.fromEntries([...document.querySelectorAll('.values')].map(e => [e.parentElement.id,
        Object.fromEntries(['here', 'lhs', 'rhs', 'slack', 'note'].map(
            name => [name, e.querySelector('.' + name)?.textContent]))
    ])),
    chosen: [...document.querySelectorAll('.proof-choices .chosen')].map(e => e.textContent),
})"""
# Each control goes anywhere, or to an end, or to where the one before it is. The first control moves
# last, and until then its field is empty, which spares the page an evaluation after each move.
SHAKE = """draws => {
    const put = (e, value) => { e.value = value; e.dispatchEvent(new Event('input', {bubbles: true})); };
    const [first, ...rest] = document.querySelectorAll('.proof-panel [type=range]');
    const menu = document.querySelector('.proof-panel select');
    put(document.querySelector('[name=typed-atom1]'), '');
    put(menu, menu.options[Math.floor(draws.at(-1)[1] * menu.length)].value);
    [...rest, first].forEach((control, i) => {
        const [kind, share] = draws[i], max = Number(control.max);
        const before = rest[control === first ? 0 : i - 1], anywhere = Math.floor(share * (max + 1));
        const isEnd = kind < 0.1 || (control.name === 'radius' && kind > 0.5);
        put(control, isEnd ? 0 : kind < 0.15 ? max : kind < 0.25 && i ? before.value : anywhere);
    });
}"""


def open_proof(visit, id, **options):
    page = visit(f"{CLAIMS[id].chapter}.html", **options)
    page.evaluate("async () => { await window.MathJax.startup.promise; }")
    return page


def number(text):
    return float(text.replace("−", "-").replace("∞", "inf"))


def arguments(controls):
    weights = np.array([float(controls[f"weight{n}"]) for n in (1, 2, 3)])
    heads = [float(controls[f"atom{n}"]) for n in (1, 2, 3)]
    given = {"q": (weights, [[p, 1 - p] for p in heads]), "loss": controls["loss"]}
    if "heads" in controls:
        given["counts"] = [int(controls["heads"]), int(controls["tails"])]
    if "truth" in controls:
        given["theta_star"] = [float(controls["truth"]), 1 - float(controls["truth"])]
    numbers = {name: controls.get(name, "auto") for name in ("lam", "radius")}
    return given | {name: float(text) for name, text in numbers.items() if text != "auto"}


def agrees_with_at(page, id):
    """Returns what `at` says, having held each verdict and number on the page to it."""
    shown = page.evaluate(READ)
    table = CLAIMS[id].at(**arguments(shown["controls"]))
    rows = {row.id: row for row in (*table.hypotheses, *table.lines)}
    assert len(shown["rows"]) >= len(table.hypotheses) + 5
    for anchor, cells in shown["rows"].items():
        row, context = rows[anchor], (anchor, shown["controls"])
        assert VERDICTS[cells["here"]] is row.holds, context
        assert anchor.startswith("hypothesis") or bool(cells["lhs"]) == bool(row.relation), context
        for phrase in (
            "no value",
            "no numerical meaning",
            "supposes",
            "these numbers only",
            "rounding could turn",
        ):
            assert (phrase in cells["note"]) == (phrase in row.note), context
        for name in ("lhs", "rhs", "slack"):
            if cells[name]:
                assert number(cells[name]) == pytest.approx(getattr(row, name), rel=1e-4, abs=1e-80), context
    for name in {"radius", "lipschitz", "gap"} & table.chosen.keys():
        written = [number(text.split()[-1]) for text in shown["chosen"] if "," not in text]
        assert pytest.approx(table.chosen[name].value, rel=1e-4, abs=1e-80) in written
    stand_ins = sum("stand-in" in choice.text for choice in table.chosen.values())
    assert sum("stand-in" in text for text in shown["chosen"]) == stand_ins, shown["controls"]
    return table


@on_each_proof
def test_the_page_agrees_with_at_anywhere(page, id):
    source, verdicts = random.Random(0), set()
    for _ in range(80):
        page.evaluate(SHAKE, [[source.random(), source.random()] for _ in range(12)])
        if "at least" not in page.inner_text(".proof-panel [role=status]"):
            verdicts |= {row.holds for row in agrees_with_at(page, id).lines}
    assert verdicts == {True, False, None}


@on_each_proof
def test_presets_show_what_they_say(page, id):
    status = ".proof-panel [role=status]"
    tight = {}
    for name in ("typical", "equality"):
        page.click(f".proof-panel button[value={name}]")
        table = agrees_with_at(page, id)
        assert all(row.holds for row in table.hypotheses)
        assert page.inner_text(status) == "No hypothesis fails. No step fails."
        tight[name] = {row.id for row in table.lines if row.relation in ("<=", ">=") and row.slack == 0}
    assert tight["typical"] < tight["equality"]
    page.get_by_role("button", name="Broken hypothesis").click()
    table = agrees_with_at(page, id)
    (broken,) = [row.id for row in table.hypotheses if row.holds is False]
    assert any(row.holds is False for row in table.lines)
    page.locator(f"{status} a[href='#{broken}']").click()
    page.wait_for_function(
        """id => { const top = document.getElementById(id).getBoundingClientRect().top;
            const panel = document.querySelector('.proof-panel').getBoundingClientRect();
            return top >= panel.bottom && top < 500; }""",
        arg=broken,
    )


def test_by_keyboard_touch_and_dragging(visit):
    page = open_proof(visit, "theorem-1-exists", has_touch=True)
    slider, value = page.locator(".proof-panel [name=atom1]"), "#step-theorem-1-exists-1 .lhs"
    seen = [page.inner_text(value)]
    slider.press("ArrowRight")
    assert slider.get_attribute("aria-valuetext") == "0.46"
    seen.append(page.inner_text(value))
    slider.tap(position={"x": 15, "y": 10})
    seen.append(page.inner_text(value))
    page.locator(".proof-panel circle").last.hover(force=True)
    page.mouse.down()
    strip = page.locator(".proof-panel svg").bounding_box()
    page.mouse.move(strip["x"] + strip["width"], strip["y"])
    page.mouse.up()
    assert page.get_attribute(".proof-panel [name=atom3]", "aria-valuetext") == "1"
    assert len({*seen, page.inner_text(value)}) == 4
    agrees_with_at(page, "theorem-1-exists")


@on("theorem-2")
def test_controls_stay_beside_the_last_step(page):
    page.get_by_role("button", name="Typical").click()
    page.evaluate("document.getElementById('step-theorem-2-proof-9').scrollIntoView({behavior: 'instant'})")
    panel, step = (page.locator(x).bounding_box() for x in (".proof-panel", "#step-theorem-2-proof-9"))
    assert 0 < panel["y"] < panel["y"] + panel["height"] <= step["y"] < 450


@on("theorem-3")
@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"weight1": "0.5"}, "add up to 1.3"),
        ({"heads": "0", "tails": "0"}, "at least"),
        ({"atom1": "2"}, "0 to 1"),
    ],
)
def test_bad_numbers_get_a_message_and_no_values(page, typed, message):
    page.get_by_role("button", name="Typical").click()
    for name, text in typed.items():
        page.fill(f"[name=typed-{name}]", text)
    assert message in page.inner_text(".proof-panel [role=status]")
    assert page.locator(".values .here").count() == 0
    page.get_by_role("button", name="Typical").click()


@on("theorem-2")
def test_any_number_can_be_typed_and_zero_entropy_is_named(page):
    page.get_by_role("button", name="Typical").click()
    for name, text in {"atom1": "0.6173", "lam": "0.0371", "weight1": "0.125", "weight2": "0.575"}.items():
        page.fill(f"[name=typed-{name}]", text)
    agrees_with_at(page, "theorem-2-proof")
    page.locator("[name=weight2]").press("End")
    assert "Q̃ has entropy" in page.locator(".proof-panel .broken").first.inner_text()
    assert "entropy of 0" in page.text_content("#hypothesis-theorem-2-proof-6 .note")


def swipe_up(page, control):
    """Returns whether the page scrolled."""
    control.evaluate("e => e.scrollIntoView({behavior: 'instant', block: 'center'})")
    screen, box, top = page.context.new_cdp_session(page), control.bounding_box(), page.evaluate("scrollY")
    for kind, shift in [("touchStart", 0), *(("touchMove", y) for y in range(3, 150, 7))]:
        finger = {"x": box["x"] + 20 + shift / 10, "y": box["y"] + 10 - shift}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return page.evaluate("scrollY") > top


def test_a_scroll_that_starts_on_the_panel_changes_no_number(visit):
    page = open_proof(visit, "theorem-2-proof", has_touch=True, is_mobile=True)
    before = page.evaluate(READ)
    assert page.locator(".proof-panel").bounding_box()["height"] < 800 / 3
    for part in ("svg", "[name=atom1]", "[name=weight3]"):
        assert swipe_up(page, page.locator(f".proof-panel {part}")) and page.evaluate(READ) == before


@pytest.mark.parametrize("id", PROOFS)
def test_without_scripts_there_is_a_still_table(visit, id):
    page = visit(f"{CLAIMS[id].chapter}.html", java_script_enabled=False)
    assert page.locator(".proof-panel").count() == 0
    table = page.locator(".tag_still-table .valuation table").last
    assert table.is_visible() and table.locator("tbody tr").count() == len(CLAIMS[id].steps)
    assert page.locator(".tag_still-table .verdict-fails").count() == 0


def test_a_finger_drags_the_tallest_atom_by_its_head(visit):
    page = open_proof(visit, "theorem-2-proof", has_touch=True, is_mobile=True)
    head = page.locator(".proof-panel circle").nth(1)
    head.evaluate("head => head.scrollIntoView({behavior: 'instant', block: 'center'})")
    box, screen = head.bounding_box(), page.context.new_cdp_session(page)
    for kind, shift in [("touchStart", 0), *(("touchMove", -x) for x in range(10, 110, 10))]:
        finger = {"x": box["x"] + 7 + shift, "y": box["y"] + 7, "radiusX": 12, "radiusY": 12}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("() => document.querySelector('.proof-panel [name=atom2]').value < 50")


def test_the_build_refuses_a_formula_that_the_script_cannot_evaluate():
    spec = importlib.util.spec_from_file_location("controls", CONTROLS / "__init__.py")
    spec.loader.exec_module(controls := importlib.util.module_from_spec(spec))
    script = "".join(path.read_text(encoding="utf-8") for path in CONTROLS.glob("*.js"))
    controls.require_known_kinds('["Compare", ["log", "x"], "<", ["Rational", 1, 2]]', script)
    with pytest.raises(ValueError, match="cannot evaluate exp;"):
        controls.require_known_kinds('["Compare", ["exp", "x"], "<", ["Rational", 1, 2]]', script)

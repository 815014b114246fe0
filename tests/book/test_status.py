"""The proofs' controls use the number that was typed, and their status agrees with the lines."""

import pytest

from .conftest import on
from .test_proof_controls import agrees_with_at, number

STATUS = ".proof-panel [role=status]"
LAPTOP, LOW_PHONE = {"width": 1366, "height": 650}, {"width": 390, "height": 664}
on_low_screens = pytest.mark.parametrize("screen", [LAPTOP, LOW_PHONE], ids=["laptop", "phone"])
IS_IN_VIEW = """e => {
    const box = e.getClientRects()[0];
    return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


def status_after(page, loss="brier", **typed):
    page.get_by_role("button", name="Typical").click()
    page.select_option(".proof-panel select", loss)
    for name, text in typed.items():
        page.fill(f"[name=typed-{name}]", "")
        page.locator(f"[name=typed-{name}]").press_sequentially(text)
    page.evaluate("document.activeElement.blur()")
    return page.inner_text(STATUS).replace("\xa0", " ")


@on("theorem-1")
@pytest.mark.parametrize("heads", ["1,000", "1 000", "1e3"])
def test_a_thousand_is_a_thousand(page, heads):
    status_after(page, heads=heads, tails="500")
    assert page.input_value("[name=typed-heads]") == "1000"
    # The mean Brier loss of the Dirac measure at 2/3 is 2 · 2/3 · 1/3.
    assert number(page.inner_text("#step-theorem-1-exists-5 .lhs")) == pytest.approx(4 / 9, abs=1e-5)


@on("theorem-3")
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("heads", "1.000", "Is heads 1 or 1000?"),
        ("lam", "1,000", "Is λ 1 or 1000?"),
        ("heads", "0x10", "Give heads a whole number"),
        ("heads", "1,00,0", "Give heads a whole number"),
        ("atom1", "1/0", "Give atom 1 a number"),
    ],
)
def test_a_refusal_lasts_while_other_numbers_change(page, name, text, message):
    assert status_after(page, **{name: text}, tails="500").startswith(message)
    assert page.input_value(f"[name=typed-{name}]") == text and not page.locator(".values .here").count()


@on("theorem-1")
@pytest.mark.parametrize("third", ["1/3", "0.333333", "0,333333"])
def test_thirds_are_equal_weights(page, third):
    status = status_after(page, weight1=third, weight2=third, weight3=third)
    assert status == "No hypothesis fails. No step fails."
    risk = sum(0.42 + 2 * (atom - 0.7) ** 2 for atom in (0.45, 0.65, 0.9)) / 3
    assert number(page.inner_text("#step-theorem-1-exists-1 .lhs")) == pytest.approx(risk, abs=1e-5)


@on("theorem-3")
@on_low_screens
def test_long_numbers_can_be_read(page, screen):
    page.set_viewport_size(screen)
    status_after(page, lam="0.000001", heads="1000000", atom1="0.123456")
    fields = page.locator(".proof-panel label input")
    assert fields.evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]


@on("theorem-3")
@pytest.mark.parametrize("lam", ["0.02", "0.005", "0.002", "0.001"])
def test_a_small_lambda_still_fails_or_cannot_be_told(page, lam):
    status = status_after(page, tails="0", lam=lam)
    holds = agrees_with_at(page, "theorem-3-proof").hypotheses[-1].holds
    assert holds is not True and "No hypothesis fails" not in status
    assert ("It is not true here that λ is small enough" in status) == (holds is False)
    assert status.startswith("Cannot tell") == bool(page.locator(".display .here-no-verdict").count())


@on("theorem-1")
def test_an_infinite_risk_is_named(page):
    status = status_after(page, "log_loss", atom3="1")
    assert status.startswith("Cannot tell whether 4 steps hold") and "the risk of Q is infinite" in status


@on("theorem-2")
def test_a_line_is_not_green_if_its_reason_is_false(page):
    status = status_after(page, "log_loss", atom1="0.4", lam="2")
    line = page.locator(".display .step", has_text="The loss is Lipschitz")
    assert "reaches the edge" in status and "reaches the edge" in line.inner_text()
    assert not line.locator(".here-holds").count()


@on("theorem-2")
def test_the_first_click_after_typing_follows_the_link(page):
    status_after(page)
    page.fill("[name=typed-lam]", "0.01")
    page.click(f"{STATUS} a[href$='proof-9']")
    assert page.url.endswith("#step-theorem-2-proof-9")
    page.evaluate("location.hash = ''")


@on("theorem-2")
def test_the_ball_is_drawn_half_as_wide_as_its_radius(page):
    status_after(page, radius="0.15")
    ball, axis = (page.locator(f".proof-panel svg > {x}").bounding_box() for x in (".ball", "path"))
    ends = [(x - axis["x"]) / axis["width"] for x in (ball["x"], ball["x"] + ball["width"])]
    assert ends == pytest.approx([0.625, 0.775], abs=0.005)


@on("theorem-1", "theorem-2", "theorem-3")
@on_low_screens
def test_the_failing_line_is_in_view_and_a_click_away(page, screen):
    page.set_viewport_size(screen)
    status_after(page)
    button = page.get_by_role("button", name="Broken hypothesis")
    button.evaluate("e => e.scrollIntoView({block: 'end', behavior: 'instant'})")
    button.click()
    line, sides = page.locator(".display .step:has(.here-fails)").first, page.locator(f"{STATUS} .sides")
    assert sides.evaluate(IS_IN_VIEW) and sides.inner_text() == line.locator(".sides").inner_text()
    page.click(f"{STATUS} a[href='#{line.get_attribute('id')}']")
    page.wait_for_function(IS_IN_VIEW, arg=line.locator(".here").element_handle())
    assert line.evaluate("e => getComputedStyle(e).outlineStyle") == "solid"
    page.evaluate("location.hash = ''")

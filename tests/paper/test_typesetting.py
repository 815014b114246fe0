"""Compiles the LaTeX that we write. It needs pdflatex with Beamer, and so runs only if it is named."""

import re
import subprocess

import pytest

from leveltwo.paper.appendix.index import CLAIMS


def complaints(folder, opening, body):
    (folder / "main.tex").write_text(
        rf"{opening}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}", encoding="utf-8"
    )
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "main.tex"], cwd=folder, capture_output=True)
    log = (folder / "main.log").read_text(errors="replace")
    return re.findall(r"^(?:!|Overfull|Missing character|LaTeX Warning: Float too large).*", log, re.M)


def on_frames(folder, parts, options=""):
    frames = (f"\\begin{{frame}}{options}{{A title}}\\small\n{part}\n\\end{{frame}}\n" for part in parts)
    return complaints(folder, r"\documentclass[aspectratio=169]{beamer}", "".join(frames))


def test_each_display_of_a_printed_proof_fits_a_frame(tmp_path):
    parts = [part for entry in CLAIMS.values() if entry.displays for part in entry.to_latex().split("\n\n")]
    assert len(parts) == 11 and not on_frames(tmp_path, parts)
    assert on_frames(tmp_path, [CLAIMS["theorem-3-proof"].to_latex()])  # whole, it is too tall


def test_no_claim_is_wider_than_a_frame(tmp_path):
    assert not on_frames(tmp_path, [entry.to_latex() for entry in CLAIMS.values()], "[allowframebreaks]")


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--reduction", "mean"),
        ("--loss", "log_loss", "--family", "dirichlet"),
        ("--sizes", "1,10,20,100,1e4,1e9,1e12", "--lams", "2e-5,10,1e7", "--runs", 2),
        ("--theta", "0.6,0.3,0.1", "--family", "dirichlet"),
    ],
)
def test_the_table_fits_an_article(cli, tmp_path, options):
    code, latex, _ = cli("table", "--format", "latex", *options)
    assert code == 0 and not complaints(tmp_path, r"\documentclass{article}", latex)

"""The command line. Each command imports what it needs, so that none waits for the others' libraries."""

import argparse
import contextlib
import io
import json
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

from leveltwo.auditing import Report, audit, audit_learner, from_torch
from leveltwo.auditing.judging.verdicts import VIOLATED
from leveltwo.scripts import functions_in
from leveltwo.simplex import as_probabilities


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="leveltwo", description="An executable companion to Bengs, Hüllermeier and Waegeman (2022)."
    )
    parser.add_argument("--version", action="version", version=metadata.version("leveltwo"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
        sub.set_defaults(run=run)
        return sub

    add = command("build", _build).add_argument
    add(
        "--out",
        type=Path,
        default=Path("_build"),
        metavar="DIR",
        help="gets html and notebooks (default: _build)",
    )
    add("--pdf", action="store_true", help="also print DIR/leveltwo.pdf, with Chromium, Chrome or Edge")
    add(
        "--live", action="store_true", help="add Python to the pages, so that readers can run the plain cells"
    )
    add("--only", metavar="CHAPTER", help="rerun one chapter, and keep the others' last run")
    add(
        "-p",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help='set a parameter, as in -p runs 20 or -p sizes "[10, 100]"',
    )

    table = command("table", _table)
    add = table.add_argument
    add("--runs", type=int, default=10, help="data sets for each cell (default: 10)")
    add("--theta", metavar="A,B,...", help="true class probabilities of your own")
    add("--loss", help="brier (the default), log_loss, spherical or FILE.py:FUNCTION")
    add("--reduction", help="sum (the default) or mean")
    add("--family", help="dirichlet, mixture or any (default: mixture, or dirichlet past three classes)")
    add(
        "--steps", metavar="N|none", help="of the entropy's lattice (default: 50, or none past three classes)"
    )
    add("--sizes", metavar="N,N,...")
    add("--lams", metavar="L,L,...")

    command("verify", _verify).add_argument("--format", choices=("text", "json"), default="text")

    measure = command("measure", _measure)
    add = measure.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help=".npy, .npz, CSV or TSV; or one for each member")
    add("--axes", help="what an array's axes are, such as points,members,classes")
    add("--key", help="which array of an .npz")
    add("--columns", metavar="A,B,C", help="the columns that are classes; FIRST..LAST stands for a run")
    add("--point", metavar="NAME", help="the column that names the points (default: point)")
    add("--member", metavar="NAME", help="the column that names the members (default: member)")
    add(
        "--by-row",
        action="store_true",
        help="match several files by position; suspect no grid, total or quote",
    )
    add("--encoding", help="such as gbk or cp1251 (default: UTF-8, UTF-16 or Windows-1252)")
    add("--sep", metavar="CHAR", help="between the cells, such as ';' or tab (default: found)")
    add("--decimal", metavar="CHAR", help="'.' or ','; the other may then mark thousands (default: found)")
    add(
        "--binary", action="store_true", help="each value is a yes/no probability or logit, as from a sigmoid"
    )
    kind = measure.add_mutually_exclusive_group()
    kind.add_argument("--logits", action="store_true", help="the values are logits")
    kind.add_argument(
        "--alphas", action="store_true", help="the values are Dirichlet parameters, one row a point"
    )
    kind.add_argument(
        "--evidence", action="store_true", help="the values are evidence or vote counts, so α is 1 more"
    )
    add("--base", type=float, help="2 for bits (default: nats)")
    add("-o", "--output", type=Path, metavar="OUT", help="write here, not to standard output")

    auditing = command("audit", _audit)
    add = auditing.add_argument
    add(
        "loss",
        metavar="FILE.py:FUNCTION",
        help="a function loss(alpha, y), or as package.module:function; it is run",
    )
    add("--penalty", metavar="NAME", help="a function penalty(alpha) in the same file")
    add("--alpha-min", type=float, metavar="A", help="the least α that the network can output")
    add(
        "--torch",
        metavar="INPUTS,LABELS",
        help="it is a batched PyTorch loss. INPUTS is alpha, evidence or a function in the file from α to "
        "what the loss takes, and LABELS is index or onehot",
    )
    add("--learner", action="store_true", help="it is a function learn(counts, rng), and not a loss")
    add("--classes", type=int, default=2, metavar="K", help="2 to 100 (default: 2)")
    add("--sizes", nargs="+", metavar="N", help="such as 10,1000,1e6 (default: 10 to 1e6 by powers of ten)")

    for add, data in ((table.add_argument, "csv"), (auditing.add_argument, "json")):
        add("--seed", type=int, default=0, help="default: 0")
        add("--format", choices=("text", data, "latex"), default="text")
        add("--plot", type=Path, metavar="OUT", help="save the figure as .png, .pdf or .svg")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    args = _parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        code = int(args.run(args))
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141  # as a shell reports SIGPIPE
    except OSError as error:
        _notify(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return 2
    except ValueError as error:
        _notify(str(error))
        return 2
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "can't start new thread" not in str(error):
            raise
        remedy = " Split the input, or save predictions as .npy, which is read in pieces."
        _notify(f"Ran out of memory.{remedy if args.run is _measure else ''}")
        return 2
    except ModuleNotFoundError as error:
        _notify(f"This command needs {error.name}; install leveltwo with its dependencies: pip install .")
        return 2
    except KeyboardInterrupt:
        _notify("Interrupted. Earlier output is as it was.")
        return 130  # as a shell reports SIGINT


def _notify(message: str) -> None:
    print(f"leveltwo: {message}", file=sys.stderr)


def _build(args: argparse.Namespace) -> int:
    """Run every chapter and write the book."""
    from leveltwo.build import BuildFailed, build

    parameters = {}
    if args.p:  # the import takes seconds
        from leveltwo.paper.parameters import for_a_cell

        parameters = {name: for_a_cell(name, text) for name, text in args.p}
    try:
        print(build(args.out, args.only, parameters, as_pdf=args.pdf, live=args.live))
    except BuildFailed as error:
        _notify(str(error))
        return 1
    return 0


def _table(args: argparse.Namespace) -> int:
    """Reproduce Appendix G beside the published figures, or run the experiment with your own settings."""
    from leveltwo.display import appendix_g, own_run, sweep_figure
    from leveltwo.paper import checked, compare, parameters, sweep

    names = "seed", "runs", "sizes", "lams", "loss", "reduction", "family", "steps"
    typed = {name: value for name in names if (value := getattr(args, name)) is not None}
    typed |= {name: typed[name].split(",") for name in ("sizes", "lams") if name in typed}
    with contextlib.redirect_stdout(sys.stderr):  # what a reader's loss prints is not part of the table
        options = dict(zip(typed, checked(**typed), strict=True))
    if args.theta:
        theta = as_probabilities(parameters.numbers(args.theta, "--theta"), "--theta")
        options["scenarios"] = {f"θ* = ({args.theta})": theta}
        options = ({"family": "dirichlet", "steps": None} if len(theta) > 3 else {}) | options
    _check_plot(args.plot)
    with warnings.catch_warnings(record=True) as caught:
        fits = sweep(**options, progress=True)
    notes = [str(warning.message) for warning in caught]
    if failed := int((~fits["converged"]).sum()):
        notes.append(f"{failed} of {len(fits)} fits did not converge.")
    for note in notes:
        _notify(note)
    used = {"theta": args.theta, "loss": "brier", "reduction": "sum", "steps": 50, "family": "mixture"}
    used |= options | typed | dict.fromkeys(["scenarios", "sizes", "lams"])
    settings = ", ".join(f"{key} = {x}" for key, x in used.items() if x is not None)
    cells = compare(fits)
    caption = " ".join([f"Mean (sd) over the runs, with {settings}.", *notes])
    if options.keys() <= {"seed", "runs", "sizes", "lams"}:  # still the paper's protocol
        sys.stdout.write(appendix_g.formatted(cells, args.format, caption))
    else:
        if args.format != "csv" and cells["published_mean"].notna().any():
            print(appendix_g.formatted(cells, args.format, caption))
        sys.stdout.write(own_run.formatted(fits, cells, args.format, caption))
    if args.plot:
        has_entropy = options.get("steps", 50) and "too coarse" not in "".join(notes)
        _save(sweep_figure(fits, "entropy" if has_entropy else "information"), args.plot)
    return 0


def _check_plot(path: Path | None, *sources: Path) -> None:
    if path:
        from leveltwo.files import output

        output.check_target(path, *sources)
        if path.suffix.lower() not in (".png", ".pdf", ".svg"):
            raise ValueError(f"--plot is {path}; end it in .png, .pdf or .svg.")


def _save(figure: Any, path: Path) -> None:
    from leveltwo.files import output

    with output.replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower(), dpi=200)


def _verify(args: argparse.Namespace) -> int:
    """Recheck every claim. Exits 1 if a verdict has changed."""
    from tqdm import tqdm

    from leveltwo.paper.appendix.index import CLAIMS
    from leveltwo.paper.ledger.presenting import as_json

    results = [as_json(entry) for entry in tqdm(CLAIMS.values(), unit=" claims", mininterval=1)]
    changed = [result for result in results if result["verdict"] != result["recorded"]]
    if args.format == "json":
        print(json.dumps({"version": 1, "claims": results}, indent=1, ensure_ascii=False))
    else:
        print("".join(f"{result['id']:32} {result['verdict']:32} {result['place']}\n" for result in results))
        figures = sum(bool(entry.comparison) for entry in CLAIMS.values())
        print(
            f"Of {len(results) - figures} claims and {figures} published figures, "
            f"all{f' but {len(changed)}' if changed else ''} have their recorded verdict."
        )
    for result in changed:
        _notify(
            f"{result['id']} is recorded as {result['recorded']!r}, but its checks give "
            f"{result['verdict']!r}."
        )
    return int(bool(changed))


def _measure(args: argparse.Namespace) -> int:
    """Write each point's total, aleatoric and epistemic uncertainty as CSV."""
    from leveltwo.files import measure_file, output

    if args.output:
        output.check_target(args.output, *args.files)
    options = {name: value for name, value in vars(args).items() if name not in ("run", "files", "output")}
    table = measure_file(args.files, **options, notify=_notify)
    if args.output:
        with output.replacing(args.output) as draft, draft.open("x", encoding="utf-8", newline="") as stream:
            output.write_csv(table, stream)
    else:
        output.write_csv(table, sys.stdout)
    return 0


def _audit(args: argparse.Namespace) -> int:
    """Audit a level-2 loss or a learner. Exits 1 on a violation, else 3 if inconclusive."""
    file, _, function = args.loss.rpartition(":")
    if not file or not function.isidentifier():
        raise ValueError(
            f"The loss is {args.loss!r}; give it as FILE.py:FUNCTION or package.module:function."
        )
    _check_plot(args.plot, Path(file))
    with contextlib.redirect_stdout(sys.stderr):  # what the file prints is not part of the report
        report = _run_audit(Path(file), function, args)
    if args.format == "json":
        print(json.dumps(report.to_dict(), indent=1, ensure_ascii=False))
    else:
        print(report.to_latex() if args.format == "latex" else report)
    if args.plot:
        from leveltwo.display import audit_figure

        _save(audit_figure(report), args.plot)
    if report.passed:
        return 0
    verdicts = (report.shrinks.verdict, report.concentrates.verdict, report.covers.verdict)
    return 1 if VIOLATED in verdicts else 3


def _run_audit(file: Path, name: str, args: argparse.Namespace) -> Report:
    options = {"classes": args.classes, "sizes": _sizes(args.sizes), "rng": args.seed, "progress": True}
    if args.learner:
        for flag, value in (("penalty", args.penalty), ("alpha-min", args.alpha_min), ("torch", args.torch)):
            if value is not None:
                raise ValueError(f"--{flag} describes a loss; leave it out with --learner.")
        return replace(audit_learner(*functions_in(file, name), **options), name=name)
    inputs, _, labels = (part.strip() for part in (args.torch or "").partition(","))
    if args.torch is not None and not (inputs.isidentifier() and labels in ("index", "onehot")):
        raise ValueError(
            f"--torch is {args.torch!r}; give INPUTS,LABELS, such as evidence,onehot or alpha,index."
        )
    own = None if inputs in ("", "alpha", "evidence") else inputs
    loss, penalty, transform = functions_in(file, name, args.penalty, own)
    if args.torch:
        loss = from_torch(loss, inputs=transform or inputs, labels=labels)
    report = audit(loss, penalty=penalty, alpha_min=args.alpha_min, **options)
    shown = name if report.name in (name, "<lambda>") else f"{name} = {report.name}"
    return replace(report, name=shown, penalty=args.penalty)


def _sizes(words: list[str] | None) -> list[float] | None:
    if words is None:
        return None
    parts = " ".join(words).replace(",", " ").split()
    if any(re.fullmatch(r"0\d*", part) for part in parts):
        raise ValueError(
            f"--sizes is {' '.join(words)}; give sizes from 1 up, with no commas inside a number."
        )
    try:
        return [float(part) for part in parts]
    except ValueError:
        raise ValueError(f"--sizes is {' '.join(words)}; give numbers, such as 10,1000,1e6.") from None

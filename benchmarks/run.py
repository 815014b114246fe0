"""Rewrites record.json: python benchmarks/run.py [fits losses measures files audits builds pages live]"""

import json
import os
import platform
import sys
from pathlib import Path

import audits
import builds
import files
import fits
import live
import losses
import measures
import numpy as np
import pages
import scipy

from leveltwo.files.output import replacing

PARTS = {
    "fits": fits.run,
    "losses": losses.run,
    "measures": measures.run,
    "files": files.run,
    "audits": audits.run,
    "builds": builds.run,
    "pages": pages.run,
    "live": live.run,
}


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return (
        f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}"
    )


if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(__doc__)
    path = Path(__file__).with_name("record.json")
    record = json.loads(path.read_text(encoding="utf-8"))
    for name in sys.argv[1:] or PARTS:
        record[name] = {"machine": machine(), "results": PARTS[name]()}
        print(name, json.dumps(record[name], indent=1, ensure_ascii=False))
    text = json.dumps(
        json.loads(json.dumps(record), parse_float=lambda x: float(f"{float(x):.4g}")), indent=1
    )
    with replacing(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")

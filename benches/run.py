"""Measures Askgot, with each baseline beside it in the same run. It is no test, and gates nothing.

    python3 benches/run.py                       everything but `growth`
    python3 benches/run.py --scale 0.1 bulk      one row, at a tenth of the size
    python3 benches/run.py growth                memory and time at 1 and at 10 million records

It needs Linux, PostgreSQL with pgbench, wrk and jq. docs/performance.md has the method and the current figures.
"""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import bundles
import rows
from bench import Bench
from programs import Missing

PROJECT = Path(__file__).resolve().parents[1]
ROWS = {
    "http": rows.http,
    "bulk": rows.bulk,
    "verify": rows.verify,
    "import": rows.audit_import,
    "report": rows.report,
    "lookup": rows.lookup,
    "size": rows.size,
    "pages": rows.pages,
    "years": rows.years,
    "streaming": rows.streaming,
    "bundles": bundles.bundles,
    "growth": rows.growth,
}


def build() -> Path:
    subprocess.run(["cargo", "build", "--release"], cwd=PROJECT, check=True)
    return PROJECT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "askgot"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size and duration")
    parser.add_argument("--runs", type=int, default=3, help="a figure is the median of this many")
    parser.add_argument("--askgot", type=Path, help="the binary to measure [default: a release build]")
    parser.add_argument("--folder", type=Path, help="where to work, on the disk to be measured [default: TMPDIR]")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}; the rows are {', '.join(ROWS)}")
    if not options.scale > 0 or options.runs < 1:
        parser.error("--scale and --runs must be above 0")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    askgot, left_out = (options.askgot or build()).resolve(), False
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="askgot-bench-", dir=options.folder))
        bench = Bench(askgot, Path(folder).resolve(), options.scale, options.runs, cleanup)
        print(rows.HEADING, flush=True)
        for name in options.rows or [name for name in ROWS if name != "growth"]:
            try:
                for line in ROWS[name](bench):
                    print(line, flush=True)
            except Missing as program:
                print(f"LEFT OUT: {name} needs {program}", file=sys.stderr)
                left_out = True
    return int(left_out)


if __name__ == "__main__":
    sys.exit(main())

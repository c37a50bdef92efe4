"""python -m benchmarks [--seed N] [--node PATH] [PART...]"""

import argparse
import asyncio
import random
import tempfile
from pathlib import Path

from benchmarks import growth, huge, many, start, usual
from benchmarks.report import Report

PARTS = {"usual": usual, "many": many, "huge": huge, "growth": growth, "start": start}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--node", default="node", help="Node 22.15 or later, for the baseline")
    options, report = parser.parse_args(), Report()
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(PARTS[name].run(report, Path(folder).resolve(), options.seed, options.node))
    print(f"\nSeed {options.seed}\n\n{report.markdown()}")


main()

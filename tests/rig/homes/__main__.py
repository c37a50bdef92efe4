"""python -m tests.rig.homes FOLDER --preset small|usual|many|large-log|huge-log --seed N"""

import argparse
from collections import Counter
from pathlib import Path

from tests.rig.homes import PRESETS, make_home


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate a DSH home and its truth.json.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--preset", choices=PRESETS, default="small")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if (args.folder / "home").exists():
        parser.error(f"{args.folder / 'home'} already exists")
    totals: Counter[str] = Counter()
    for session in make_home(args.folder, args.preset, args.seed)["sessions"].values():
        totals.update(sessions=1, **{key: session[key] for key in ("bytes", "raw_bytes", "frames")})
    print(", ".join(f"{count:,} {key}" for key, count in totals.items()))


if __name__ == "__main__":
    main()

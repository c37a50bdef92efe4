"""The tables that a run prints."""

from collections import defaultdict

HEADINGS = {
    "race": ("Job", "Ours", "Against", "Ratio", "Target", "Met"),
    "limit": ("Held", "Measured", "Limit", "Met"),
    "growth": ("Ten times the", "Job", "Small", "Large", "Ratio (limit 12)", "Met"),
    "other": ("Every other call", "`small`", "`many`"),
}
MET = {True: "yes", False: "**no**", None: ""}


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


class Report:
    def __init__(self):
        self._rows = defaultdict(list)
        self._others = defaultdict(list)

    def _add(self, table, *cells, met):
        self._rows[table].append(row := (*cells, MET[met]))
        print(" | ".join(row), flush=True)

    def race(self, job, ours, rival, theirs, target, best=None):
        """`best` is the baseline's time with `--reuse-decoder`."""
        against, ratio = f"{rival}: {duration(theirs)}", f"{theirs / ours:.1f}×"
        if best:
            against, ratio = f"{against} (best {duration(best)})", f"{ratio} ({best / ours:.1f}×)"
        cells = (job, duration(ours), against, ratio)
        if target is None:
            return self._add("race", *cells, "none", met=None)
        shown = f"{target:.2g}×" if target < 10 else f"{target}×"
        self._add("race", *cells, shown, met=theirs / ours >= target)

    def limit(self, what, value, most, show=duration):
        self._add("limit", what, show(value), show(most), met=value <= most)

    def growth(self, what, job, small, large):
        cells = (what, job, duration(small), duration(large), f"{large / small:.1f}×")
        self._add("growth", *cells, met=large / small <= 12)

    def other(self, call, seconds):
        self._others[call].append(duration(seconds))

    def markdown(self):
        tables = {**self._rows, "other": [(call, *times) for call, times in self._others.items()]}
        return "\n".join(
            "".join(
                f"| {' | '.join(row)} |\n"
                for row in (heading, ["---"] * len(heading), *tables[name])
            )
            for name, heading in HEADINGS.items()
            if tables.get(name)
        )

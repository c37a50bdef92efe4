"""The uploads and the long command output that the stories refer to."""

import random
from collections.abc import Callable, Sequence
from string import Template

from tests.rig.homes.blobs import encode_png

PAPER, INK = bytes((248, 249, 251)), bytes((77, 107, 254))


def fill_in(rng: random.Random, line: str, times: int) -> str:
    """Repeat a line, with a fresh `$n` (counter), `$id`, `$ms` and `$price` each time."""
    template = Template(line)
    return "\n".join(
        template.safe_substitute(
            n=n + 1,
            id=rng.randbytes(8).hex(),
            ms=rng.randrange(3, 900),
            price=f"{rng.uniform(4, 300):.2f}",
        )
        for n in range(times)
    )


def bar_chart(percentages: Sequence[int]) -> bytes:
    def row(level: float) -> bytes:
        colours = (INK if 0 < level <= percent else PAPER for percent in percentages)
        return PAPER * 16 + b"".join(colour * 40 + PAPER * 16 for colour in colours)

    return encode_png([row(half / 2) for half in range(220, -20, -1)])


def table(header: str, line: str, rows: int) -> bytes:
    return f"{header}\n{fill_in(random.Random(header), line, rows)}\n".encode()


UPLOADS: dict[str, Callable[[], bytes]] = {
    "latency.png": lambda: bar_chart([18, 20, 19, 22, 71, 88, 84, 90]),
    "signups.png": lambda: bar_chart([35, 42, 48, 61, 12, 66, 74]),
    "内存曲线.png": lambda: bar_chart([15, 28, 41, 55, 68, 82, 96, 14]),
    "orders.csv": lambda: table("order,customer,total", "$n,$id,$price", 40_000),
    "对账单.csv": lambda: table("序号,交易号,金额", "$n,$id,$price", 12_000),
    "access.log": lambda: table("# edge-1", "GET /api/cart 502 ${ms}ms request=$id", 6_000),
}
NEVER_SENT: dict[str, Callable[[], bytes]] = {
    "draft.png": lambda: bar_chart([50, 30, 70, 45]),
    "refunds.csv": lambda: table("refund,order,amount", "$n,$id,$price", 25_000),
}

"""What the plugin adds to DSH's start, on a small home, where it weighs most."""

from functools import partial

from benchmarks import tools
from tests.rig.homes import make_home
from tests.rig.host import running_host
from tests.rig.plugin import install_plugin


async def run(report, root, seed, node):
    roots = root / "without", root / "with"
    for each in roots:
        make_home(each, "small", seed)
    await install_plugin(root / "with/home")
    without, with_plugin = await tools.in_turn(*(partial(_boot, each) for each in roots), times=25)
    what = f"Added to DSH's start of {without:.2f} s"
    report.limit(what, with_plugin / without - 1, 0.05, "{:.1%}".format)


async def _boot(root):
    booting = running_host(root)
    seconds = await tools.seconds(booting.__aenter__())
    await booting.__aexit__(None, None, None)
    return seconds

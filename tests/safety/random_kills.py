"""Kill operations at random instants, and then their recovery. Too long for CI.

python -m tests.safety.random_kills --kills 1000
"""

import argparse
import os
import random
import select
import signal
import time
from collections import Counter

from tests.safety.scenes import BROKEN, KILLED, RECOVERY, SCENES, begin, ending_of, judge, stage


def run_for(world, scene, seconds):
    """Counted from its first step. Returns how the child ended, and how long it had worked."""
    reader, writer = os.pipe()
    child = begin(world, scene, lambda *_: os.write(writer, b"."))
    os.close(writer)
    os.read(reader, 1)
    started = time.monotonic()
    ended = os.pidfd_open(child)
    if not select.select([ended], [], [], seconds)[0]:
        os.kill(child, signal.SIGKILL)
    ending = ending_of(child)
    os.close(reader)
    os.close(ended)
    assert ending != BROKEN
    return ending, time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, tally, lengths, again = random.Random(options.seed), Counter(), {}, 0
    while tally.total() < options.kills:
        name, apart = kind = rng.choice(list(SCENES)), rng.random() < 0.5
        scene = SCENES[name]
        with stage(apart=apart) as fresh_world, fresh_world() as world:
            limit = rng.uniform(0, lengths[kind]) if kind in lengths else None
            ending, seconds = run_for(world, scene, limit)
            if ending != KILLED:
                lengths[kind] = seconds
            elif rng.random() < 0.5:
                again += run_for(world, RECOVERY, rng.uniform(0, lengths[kind] / 2))[0] == KILLED
            states = judge(world, scene)
        if ending == KILLED:
            tally[name, "at its end" if scene.is_over(states) else "not at its end"] += 1
            if tally.total() % 100 == 0:
                print(f"{tally.total()} kills so far", flush=True)
    for (name, result), count in sorted(tally.items()):
        print(f"{name:12}{result:16}{count:5}")
    print(f"{tally.total()} kills, and {again} more during recovery: nothing lost or left behind")


if __name__ == "__main__":
    main()

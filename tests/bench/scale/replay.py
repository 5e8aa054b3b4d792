"""replay.py PROGRAM: records a science program under SMPI, and replays it on 131,072 ranks with the
same work for each client. Prints one JSON object. docs/pool-results.md has the method."""

import csv
import functools
import itertools
import json
import math
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from support.programs import MODELS, finite, run
from support.smpi import build_science_programs, run_science

RECORDED_CLIENTS, RANKS, CLIENTS = 15, 131072, 126843

# The simulator's machine. A message takes its longest time, and crosses the bisection while the
# rest of the node does too. A step of a tree also combines what it carries.
MESSAGE_SECONDS, SHARED_BYTES_A_SECOND, TREE_BYTES_A_SECOND = 4.5e-6, 25e9 * 0.5 / 128, 1e9
TREE_STEPS = math.ceil(math.log2(CLIENTS))

# The largest of that many normal values, in standard deviations.
LARGEST_DEVIATION = 4.4

# A phase in which any client computes for less is set-up or bookkeeping, and counts as lost.
LEAST_USEFUL_SECONDS = 0.015

# A record of seconds stands for a run of minutes: all between set-up and output is repeated.
REPEATS = 100


def droplet():
    command = "adlb-qmc dmc --atoms He:728 --trial trial.yaml --quiet"
    if not Path("trial.yaml").exists():
        run(command.replace("dmc", "vmc"), "--iterations 2 --walkers 16 --steps 16")
    # The walltime is simulated, and ends the run while it equilibrates.
    return command, "--iterations 0 --walltime 8 --force --walkers", 16 * RECORDED_CLIENTS


def powder():
    flags = "--q-max 20 --shells 200 --bins 500 --temperature 300 --output map.h5 --force --quiet"
    return (
        "adlb-scatter powder",
        MODELS / "graphite-ab.yaml",
        flags,
        "--points",
        40000 * RECORDED_CLIENTS,
    )


@dataclass
class Stretch:
    """What a client does from one collective call to the next."""

    seconds: float = 0
    sending_seconds: float = 0
    unit_seconds: list = field(default_factory=list)
    used_pool: bool = False
    collective_seconds: float = 0


def collective_seconds(kind, size):
    """The start stands for `size` small calls."""
    if kind == "start":
        return size * collective_seconds("passes", 0)
    passes = {"pass": 1, "passes": 2}[kind]
    return passes * TREE_STEPS * (MESSAGE_SECONDS + size / TREE_BYTES_A_SECOND)


def read_phases():
    """For each collective call, the stretches of all clients that lead up to it."""
    stretches = defaultdict(lambda: [Stretch()])
    for rank, seconds, kind, size in csv.reader(Path("journal.csv").read_text().splitlines()):
        now = stretches[rank][-1]
        now.seconds += float(seconds)
        if now.unit_seconds and not now.used_pool:
            now.unit_seconds[-1] += float(seconds)
        if kind == "send":
            now.sending_seconds += MESSAGE_SECONDS + int(size) / SHARED_BYTES_A_SECOND
        elif kind == "unit":
            now.unit_seconds.append(0)
        elif kind == "exhaustion":
            now.used_pool = True
        else:
            now.collective_seconds = collective_seconds(kind, int(size))
            stretches[rank].append(Stretch())
    assert len(stretches) == RECORDED_CLIENTS
    return list(zip(*(own[:-1] for own in stretches.values()), strict=True))


@functools.cache
def simulated_seconds(turns):
    np.array(turns, dtype=float).tofile("units")
    return finite(run("scale_pool_phase", RANKS, CLIENTS, "units", timeout=3600).stdout)


def working_seconds(phase):
    """More clients have a slower one among them, except where the pool shares out the work."""
    own = np.array([each.seconds - sum(each.unit_seconds) for each in phase])
    middle = np.median(own)
    slowest = max(own.max(), middle + LARGEST_DEVIATION * 1.48 * np.median(abs(own - middle)))
    if not phase[0].used_pool:
        return slowest
    units = [each.unit_seconds for each in phase]
    # A few units that were shed are not worth a simulation each.
    if sum(map(len, units)) < len(phase):
        return max(slowest, *(each.seconds for each in phase)) + simulated_seconds(())
    return slowest + simulated_seconds(tuple(itertools.zip_longest(*units, fillvalue=0)))


def replay(problem):
    command = problem()
    Path("journal.csv").unlink(missing_ok=True)
    run_science(command, ranks=RECORDED_CLIENTS + 1, settings="host-speed:1Gf")
    phases = read_phases()
    computed = np.array([[each.seconds for each in phase] for phase in phases])
    useful = np.where(computed.min(axis=1) >= LEAST_USEFUL_SECONDS, computed.mean(axis=1), 0)
    parts = {
        "working": [working_seconds(phase) for phase in phases],
        "sending": [max(each.sending_seconds for each in phase) for phase in phases],
        "collectives": [phase[0].collective_seconds for phase in phases],
    }
    replayed = np.sum(list(parts.values()), axis=0)
    repeats = np.ones(len(phases))
    first, last = np.flatnonzero(useful)[[0, -1]]
    repeats[first : last + 1] = REPEATS
    return {name: repeats @ seconds for name, seconds in parts.items()} | {
        "seconds": repeats @ replayed,
        "efficiency": repeats @ useful / (repeats @ replayed),
        "seconds_unrepeated": replayed.sum(),
        "efficiency_unrepeated": useful.sum() / replayed.sum(),
    }


if __name__ == "__main__":
    build_science_programs()
    print(json.dumps(replay({"qmc": droplet, "scatter": powder}[sys.argv[1]]), allow_nan=False))

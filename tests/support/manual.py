"""Runs the manual: each line of an `sh` block, each line after "$ ", and each `python` block.

In a `console` block, the lines below a command are its output, which the long check compares.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np

from support.programs import BUILD, MODELS, SHARED, SOURCE, run

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
QUARTZ = SHARED / "data/phonons/quartz/quartz.castep_bin"
SILICON = SHARED / "data/cases/silicon_mari"
PROMPT = "manual$ "

# The slower pages are left to `./run validate docs`.
QUICK_PAGES = [page for page in PAGES if not re.match("tutorial|large-jobs|loop", page.stem)]

# The first pattern that a command matches gives its kind; all others are quick.
#   elsewhere  needs a cluster or more than this machine has, or is a check of its own
#   capped     long, and stopped after 10 s
KINDS = {
    r"^(\./run (validate|bench|figures)|srun|sbatch|spack|sudo|pip)|524288|--with-ft": "elsewhere",
    "--nucleus (10B|12C)(?!.*--estimate)": "elsewhere",
    "c60-cold|--walltime (?!3s)": "capped",
    r"quartz\.castep_bin": "long" if QUARTZ.exists() else "elsewhere",
    "phonopy_disp": "long" if SILICON.exists() else "elsewhere",
    r"^\./run|^gpu/check|build-library|\.tar\.gz": "long",
    "adlb-qmc dmc|adlb-gfmc |adlb-scatter (fit|spectrum)|simulated.nxspe|--ranks 128,": "long",
}


def session_of(page):
    """Each command, with the lines of output that the page shows below it."""
    found, language, shown = [], "", None
    for line in re.sub(r"\\\n *", " ", page.read_text()).splitlines():
        if line.startswith("```"):
            language, shown = line[3:], None
        elif language == "sh" or line.startswith("$ "):
            shown = []
            found.append((re.sub(r"^\$ |(^| +)#.*", "", line), shown))
        elif shown is not None and language == "console":
            shown.append(line)
    return [(command, shown) for command, shown in found if command]


def commands_of(page):
    return [command for command, _ in session_of(page)]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def python_of(page):
    """A page's blocks make one script."""
    return "\n".join(python_blocks(page))


def kind_of(command):
    return next((kind for pattern, kind in KINDS.items() if re.search(pattern, command)), "quick")


def as_run(command, number, long_too):
    """Of a command that does not run, a program of ours still checks the flags."""
    kind = kind_of(command)
    if kind == "quick" or (long_too and kind != "elsewhere"):
        command = re.sub(r"(mpirun -n) \d{2,}", r"\1 9", command)
        if kind == "capped":
            command += " --walltime 10" + (
                "" if "--output" in command else f" --checkpoint {number}"
            )
        return command
    ours = re.search("(^| )(adlb-[a-z]+ .*)", command)
    return f"{ours[2]} --version" if ours and " -- " not in command else "true"


def agrees(shown, printed):
    """Whether a line is as the manual shows it, where "..." stands for anything.

    Another processor draws other random numbers. So "x +- error" may be off by five errors of the
    difference, and another number with a point by 3% or its last digit.
    """
    estimate = r"(-?\d+\.\d+(?: \+- \d+\.\d+)?)"
    parts = re.split(estimate, " ".join(shown.split()))
    texts = (".*".join(map(re.escape, text.split("..."))) for text in parts[::2])
    match = re.fullmatch(estimate.join(texts), " ".join(printed.split()))
    if not match:
        return False
    for one, other in zip(parts[1::2], match.groups(), strict=True):
        (value, *error), (seen, *_) = one.split(" +- "), other.split(" +- ")
        digit = 10.0 ** -len(value.partition(".")[2])
        room = 5 * 2**0.5 * float(error[0]) if error else max(0.03 * abs(float(value)), digit)
        if abs(float(seen) - float(value)) > room:
            return False
    return True


def run_commands(session, home, long_too):
    """In order and in one shell, since commands may change the environment."""
    script = ["set -euo pipefail", "exec 2>&1"]
    for number, (command, _) in enumerate(session):
        script += [f"echo {shlex.quote(PROMPT + command)}"]
        script += [f"eval {shlex.quote(as_run(command, number, long_too))}"]
    path = f"{BUILD}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
    variables = {"HOME": home, "OMP_NUM_THREADS": None, "PATH": path}
    whole = run(["bash", "-c", "\n".join(script)], env=variables, timeout=7200 if long_too else 500)
    for (command, shown), printed in zip(session, whole.stdout.split(PROMPT)[1:], strict=True):
        for line in shown if long_too and kind_of(command) in ("quick", "long") else []:
            found = any(agrees(line, other) for other in printed.splitlines()[1:])
            assert found, f"the manual shows {line!r}, which is not in:\n{printed}"


def run_page(page, home, long_too):
    INPUTS.get(page.stem, lambda: None)()
    run_commands(session_of(page), home, long_too)


def run_python(page):
    """The page's inputs must be there."""
    Path("page.py").write_text(python_of(page))
    run(sys.executable, "page.py", timeout=500)


def draw_as_shown(figure):
    """Runs what the manual says to run for that file, in this folder."""
    Path("examples").symlink_to(SOURCE / "examples")
    for page in PAGES:
        plotting = [step for step in session_of(page) if f"--plot {figure}" in step[0]]
        if plotting and f"figures/{figure}" in page.read_text():
            INPUTS.get(page.stem, lambda: None)()
            return run_commands(plotting[:1], Path.cwd(), long_too=True)
        if f'savefig("{figure}"' in python_of(page):
            run_page(page, Path.cwd(), long_too=True)
            return run_python(page)
    raise LookupError(f"no page makes {figure}")


# The files that a page supposes its reader to have.


def qmc_inputs():
    page = (SOURCE / "docs/qmc.md").read_text()
    Path("run.yaml").write_text(re.search("# adlb-qmc dmc run.yaml[^`]*", page)[0])
    r = np.arange(2.4, 15, 0.05)
    np.savetxt("he-x.dat", np.c_[r, 120 * ((3.3 / r) ** 12 - (3.3 / r) ** 6)])


def perf_inputs():
    Path("program").symlink_to("build/examples/pipeline")
    sizes = {"before": 2, "after": 3, "run-4": 2, "run-16": 3, "run-64": 4}
    for name, ranks in (sizes | dict.fromkeys(["small", "medium", "large"], 3)).items():
        run("adlb-perf record --quiet --output", name, "-- mpirun -n", ranks, "./program")


def model_inputs():
    model = (MODELS / "aluminium.yaml").read_text().replace("cutoff: 9", "cutoff: 6")
    for name in "MODEL", "aluminium.yaml":
        Path(name).write_text(model)


def scatter_inputs():
    model_inputs()
    run("adlb-scatter export MODEL --quiet --output phonopy.yaml")
    Path("points.txt").write_text("0.1 0 0\n2.25 0.5 0\n")
    Path(QUARTZ.name).symlink_to(QUARTZ)


def measured_inputs():
    scatter_inputs()
    run(
        "adlb-scatter powder MODEL --quiet --dw-grid 4 --temperature 100 --resolution 1.5",
        "--q-max 7 --shells 70 --points 500 --e-min 4 --e-max 50 --bins 46 --output truth.h5",
        "--orders all",
    )
    run("synthetic_data truth.h5 60 0.1 1 run")
    Path("run.phx").rename("mari.phx")


def study_inputs():
    measured_inputs()
    rows = "2.2 21.5 0.3 1 1 1", "3.3 26.2 0.3 1 1 1", "3.7 37 0.3 1 1 1", "2.5 22.6 0.3 1 0 1"
    Path("picked.txt").write_text("\n".join(rows))


def instrument_inputs():
    model_inputs()
    Path("polyethylene.yaml").symlink_to(MODELS / "polyethylene.yaml")
    Path("sample.dat").write_text("".join(f"{energy} 1 0.1\n" for energy in range(5, 60)))


def script_inputs():
    Path("magnet.py").write_text(python_blocks(SOURCE / "docs/tutorial-python.md")[0])


def silicon_inputs():
    Path("silicon_Ei80_300K.nxspe").symlink_to(SILICON / "silicon.nxspe")
    for name in "phonopy_disp.yaml", "FORCE_SETS":
        Path(name).symlink_to(SILICON / name)


INPUTS = {
    "tutorial-python": script_inputs,
    "tutorial-spectrum": silicon_inputs,
    "qmc": qmc_inputs,
    "perf": perf_inputs,
    "scatter-models": model_inputs,
    "scatter": scatter_inputs,
    "scatter-instruments": instrument_inputs,
    "scatter-orders": scatter_inputs,
    "scatter-data": measured_inputs,
    "scatter-study": study_inputs,
}

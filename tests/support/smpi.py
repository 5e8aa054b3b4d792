"""The real code under SimGrid's SMPI, which runs all ranks in one process on a modelled network."""

import re
import shutil
from pathlib import Path

import pytest

from support.programs import BUILD, SOURCE, run, words

needs_smpi = pytest.mark.skipif(not shutil.which("smpicc"), reason="needs libsimgrid-dev")

# SMPI loads a copy for each rank, and so many could not all have thread-local data.
COMPILER_FLAGS = "-w -D_Thread_local= -DSMPI_NO_OVERRIDE_MALLOC"

# These differ from SMPI's own:
#   lat-factor, bw-factor  its own were fitted to another network
#   os, ois, or, test      a rank's time to send, receive and poll; together the simulator's 1.5 us
#   async-small-thresh     it would hold small messages until their receive is posted; no MPI does
#   grow-injected-times    a poll costs the same however many came before it
# With simulate-computation:no, only the units' stated times pass, whatever the host's load.
MODEL = """lat-factor:0:1 bw-factor:0:1 os:0:2.5e-7:0 ois:0:2.5e-7:0 or:0:2.5e-7:0
    async-small-thresh:65536 test:1e-6 grow-injected-times:no tmpdir:."""

SCIENCE = BUILD / "smpi"
LEDGER = SOURCE / "tests/physics/scale"


def launcher(ranks, ranks_a_node=1, link="5GBps", settings="simulate-computation:no"):
    """The words before the program. It fills one node after another."""
    Path("cluster.xml").write_text(f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="all" prefix="node" suffix="" radical="0-{ranks // ranks_a_node}" speed="1Gf"
           core="{ranks_a_node}" bw="{link}" lat="1.5us"/>
</platform>
""")
    Path("hosts").write_text("".join(f"node{rank // ranks_a_node}\n" for rank in range(ranks)))
    return (
        f"smpirun -np {ranks} -platform cluster.xml -hostfile hosts --log=root.thres:error",
        [f"--cfg=smpi/{setting}" for setting in f"{MODEL} {settings}".split()],
    )


def wrapping(*sources):
    """The linker's flags that lead calls to the wrappers in these files."""
    text = "".join((LEDGER / source).read_text() for source in sources)
    names = re.findall(r'(?:^WRAPPER\(|"__wrap_|^AROUND\()(\w+)', text, re.MULTILINE)
    return " ".join(f"-Wl,--wrap={name}" for name in names)


def build_science_programs():
    """Builds them in SCIENCE, with the ledger."""
    SCIENCE.mkdir(exist_ok=True)
    ledger, calls = SCIENCE / "libledger.so", SCIENCE / "pool_calls.o"
    compiler = "smpicc -O2 -I", SOURCE / "include", COMPILER_FLAGS
    run(compiler, LEDGER / "ledger.c", LEDGER / "memory.c", "-o", ledger)
    run(compiler, "-c", LEDGER / "pool_calls.c", "-o", calls)
    run("ar rcs", calls.with_suffix(".a"), calls)
    linking = f"-Wl,--no-as-needed {ledger} {wrapping('ledger.c', 'memory.c')}"
    programs = f"{wrapping('pool_calls.c')} {calls.with_suffix('.a')}"
    run(
        ["cmake", "-S", SOURCE, "-B", SCIENCE],
        "-DCMAKE_C_COMPILER=smpicc -DMPI_C_COMPILER=smpicc -DCMAKE_CXX_COMPILER=smpicxx",
        [f"-DADLB_{part}=OFF" for part in ("TESTS", "FORTRAN", "CUDA", "WITH_PERF")],
        [f"-DCMAKE_C_FLAGS={COMPILER_FLAGS} -include {LEDGER / 'prelude.h'}"],
        [f"-DCMAKE_{kind}_LINKER_FLAGS={linking}" for kind in ("EXE", "SHARED")],
        [f"-DCMAKE_CXX_STANDARD_LIBRARIES={programs}"],
        env={"SMPI_PRETEND_CC": 1},
    )
    run("cmake --build", SCIENCE, "-j 2 -t adlb-qmc adlb-gfmc adlb-scatter", timeout=3600)


def run_science(*command, ranks, settings="simulate-computation:no"):
    """On nodes of 32 ranks. Each rank has a pool library of its own."""
    program, *arguments = words(*command)
    library = (SCIENCE / "lib/libadlb.so").resolve()
    return run(
        launcher(ranks, 32, "25GBps", f"{settings} privatize-libs:{library}"),
        SCIENCE / "bin" / program,
        arguments,
        timeout=7200,
    )

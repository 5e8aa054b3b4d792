"""Other compilers and another processor, for tests/physics/install.

Each function fetches what it needs into build-ports, which is kept, and returns CMake's flags.
"""

import contextlib
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import MPIEXEC, SOURCE, run

PORTS = SOURCE / "build-ports"
ARM = "aarch64-linux-gnu"
ARM_ROOT = PORTS / "arm64-root"
HOURS = 6 * 3600


def need(*programs):
    if platform.machine() != "x86_64":
        pytest.skip("needs an x86-64 machine")
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


@contextlib.contextmanager
def fetching(folder):
    """Yields whether `folder` has still to be filled. A failed download skips the test."""
    whole = folder / "is-whole"
    if not whole.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
    try:
        yield not whole.exists()
    except subprocess.CalledProcessError as error:
        pytest.skip(f"cannot fetch {folder.name}: {error}")
    whole.touch()


def conda(name, packages, without_dependencies=""):
    need("micromamba")
    folder = PORTS / name
    flags = ["-q", "-y", "-p", folder, "--override-channels", "-c", "conda-forge"]
    with fetching(folder) as missing:
        if missing:
            subprocess.check_call(["micromamba", "create", *flags, *packages.split()])
        if missing and without_dependencies:
            more = ["--no-deps", *without_dependencies.split()]
            subprocess.check_call(["micromamba", "install", *flags, *more])
    return folder


def debian_package(name):
    """Unpacked beside the system, whose choice among alternatives stays as it is."""
    need("apt-get")
    folder = PORTS / name
    with fetching(folder) as missing:
        if missing:
            folder.mkdir()
            subprocess.check_call(["apt-get", "download", "-qq", name], cwd=folder)
            run("dpkg-deb -x", *folder.glob("*.deb"), folder)
    return folder


def compilers(c, cxx, flags="", link_flags=""):
    need(c, cxx)
    return {
        "CMAKE_C_COMPILER": c,
        "CMAKE_CXX_COMPILER": cxx,
        "CMAKE_C_FLAGS": flags,
        "CMAKE_CXX_FLAGS": flags,
        "CMAKE_EXE_LINKER_FLAGS": link_flags,
        "CMAKE_SHARED_LINKER_FLAGS": link_flags,
        "CMAKE_MODULE_LINKER_FLAGS": link_flags,
    }


def gcc_8():
    """conda-forge's, turned from its own C library and linker to the system's."""
    prefix = conda("gcc-8-root", "gcc_linux-64=8.5 gxx_linux-64=8.5") / "bin/x86_64-conda-linux-gnu"
    system = "/usr/lib/x86_64-linux-gnu"
    flags = f"--sysroot=/ -B/usr/bin -B{system} -idirafter /usr/include/x86_64-linux-gnu"
    link_flags = f"-Wl,-rpath-link,{system}"
    return compilers(f"{prefix}-gcc", f"{prefix}-g++", flags, link_flags) | {
        "CMAKE_LIBRARY_ARCHITECTURE": "x86_64-linux-gnu"
    }


def gcc_11():
    return compilers("gcc-11", "g++-11")


def clang():
    return compilers("clang", "clang++")


def cuda_12_0():
    """The libraries are of CUDA 12.1, the oldest that every mirror of conda-forge has."""
    folder = conda(
        "cuda-12.0-root",
        "cuda-version=12.0 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static",
        "libcusolver-dev=11.4.5 libcusolver=11.4.5 libcublas-dev=12.1 libcublas=12.1 "
        "libcusparse-dev=12.1",
    )
    return {
        "ADLB_CUDA": "ON",
        "CUDAToolkit_BIN_DIR": folder / "targets/x86_64-linux/bin",
        "CUDAToolkit_NVCC_EXECUTABLE": folder / "bin/nvcc",
    }


def link_as_if_installed(root):
    """Makes the links that the packages' scripts would, and keeps all links within `root`."""
    for link in list(root.rglob("*.so")):
        if link.is_symlink() and link.readlink().is_absolute():
            target = root / link.readlink().relative_to("/")
            link.unlink()
            link.symlink_to(target)
    libraries = root / "usr/lib" / ARM
    for library in libraries.glob("openblas-pthread/lib*.so*"):
        (libraries / library.name).symlink_to(library)
    (libraries / "pkgconfig/hdf5.pc").symlink_to("hdf5-serial.pc")
    for listing in libraries.glob("openblas-pthread/pkgconfig/*.pc"):
        (libraries / "pkgconfig" / listing.name.replace("-openblas", "")).symlink_to(listing)


def arm_system():
    """Debian's arm64 libraries, only unpacked: the machine's own packages stay as they are."""
    need("mmdebstrap", "qemu-aarch64", f"{ARM}-gcc")
    lists = [*SOURCE.glob("*/packages.txt"), *SOURCE.glob("apps/*/packages.txt")]
    packages = {name for path in lists for name in path.read_text().split() if name[-4:] == "-dev"}
    packages |= {"libstdc++-12-dev", "libomp-14-dev"}
    unpack = "mmdebstrap --quiet --variant=extract --mode=chrootless --skip=check/qemu"
    with fetching(ARM_ROOT) as missing:
        if missing:
            wanted = ["--architectures=arm64", f"--include={','.join(packages)}", "bookworm"]
            subprocess.check_call([*unpack.split(), *wanted, ARM_ROOT])
            link_as_if_installed(ARM_ROOT)
    mpi = ARM_ROOT / "usr/lib" / ARM / "openmpi"
    return {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_SYSROOT": ARM_ROOT,
        "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
        "PKG_CONFIG_EXECUTABLE": script(
            PORTS / "arm64-pkg-config",
            f"PKG_CONFIG_SYSROOT_DIR={ARM_ROOT} PKG_CONFIG_LIBDIR="
            f'{ARM_ROOT}/usr/lib/{ARM}/pkgconfig:{ARM_ROOT}/usr/share/pkgconfig pkg-config "$@"',
        ),
        "MPI_SKIP_COMPILER_WRAPPER": "ON",
        "MPI_C_HEADER_DIR": mpi / "include",
        "MPI_C_LIB_NAMES": "mpi",
        "MPI_mpi_LIBRARY": mpi / "lib/libmpi.so",
        "MPIEXEC_EXECUTABLE": MPIEXEC,
    }


ARM_LINK_FLAGS = f"-Wl,-rpath-link,{ARM_ROOT}/usr/lib/{ARM}:{ARM_ROOT}/lib/{ARM}"


def arm_gcc():
    return arm_system() | compilers(f"{ARM}-gcc", f"{ARM}-g++", "", ARM_LINK_FLAGS)


def arm_clang():
    link_flags = f"{ARM_LINK_FLAGS} -L{ARM_ROOT}/usr/lib/llvm-14/lib"
    return arm_system() | compilers("clang", "clang++", f"--target={ARM}", link_flags)


def script(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)
    return path


def defining(flags):
    return [f"-D{key}={value}" for key, value in flags.items()]


def build(name, flags, source=SOURCE):
    """Builds everything. Returns the folder."""
    folder = PORTS / name
    flags = {"ADLB_CUDA": "OFF", "ADLB_FORTRAN": "OFF"} | flags
    run("cmake -S", source, "-B", folder, defining(flags))
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count())
    run("cmake --build", folder, "-j", jobs, timeout=HOURS)
    return folder


# The launcher is the host's, whose locks in shared memory differ; and qemu has no process_vm_readv.
QEMU = (
    f"qemu-aarch64 -cpu neoverse-n1 -L {ARM_ROOT} -E PMIX_MCA_gds=hash "
    "-E OMPI_MCA_btl_vader_single_copy_mechanism=none"
)


def emulated(folder):
    """A twin of an AArch64 build in which each program is a script that runs it under qemu, so
    that tests and launchers start it as they would any other."""
    twin = folder.with_name(f"{folder.name}-emulated")
    shutil.rmtree(twin, ignore_errors=True)

    def copy(source, target):
        source, target = Path(source), Path(target)
        if source.name == "CTestTestfile.cmake":
            target.write_text(source.read_text().replace(str(folder), str(twin)))
        elif os.access(source, os.X_OK) and not source.suffix:
            script(target, f'exec {QEMU} {source} "$@"')
        else:
            target.symlink_to(source)

    shutil.copytree(folder, twin, copy_function=copy, ignore=shutil.ignore_patterns("CMakeFiles"))
    return twin

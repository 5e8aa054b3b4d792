"""Light nuclei, by variational and Green's function Monte Carlo. Units are MeV and fm.

Each function is a command of adlb-gfmc, and gives its bits. Keywords are the flags' names, with
underscores. `threads`, `device`, `comm` and `progress` say where a call runs and what it shows.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from adlb._call import Call, Communicator, Device, Path, Progress, text_of
from adlb._errors import Error
from adlb._library import CData, ffi, load, rows
from adlb._result import Array, Result

__all__ = [
    "NUCLEI",
    "POTENTIALS",
    "Potential",
    "deuteron",
    "gfmc",
    "optimise",
    "potential",
    "transition",
    "vmc",
]

Option = str | float | bool | Path | None
Function = TypeVar("Function", bound=Callable[..., object])

_library = load("adlb_gfmc")


def _names(kind: int) -> tuple[str, ...]:
    return tuple(map(text_of, rows(lambda k: _library.adlb_gfmc_name_at(kind, k, ffi.NULL))))


NUCLEI = _names(_library.ADLB_GFMC_NUCLEI)
# Those that begin with "+" are three-nucleon forces, to be put after one of the others.
POTENTIALS = _names(_library.ADLB_GFMC_POTENTIALS)


def _lists_options(function: Function) -> Function:
    """Ends its help with the options that the library's call of that name takes."""
    call = getattr(_library, f"ADLB_GFMC_{function.__name__.upper()}")
    lines = [
        f"    {text_of(option.name).replace('-', '_'):18}{text_of(option.help)}"
        for option in rows(_library.adlb_gfmc_option_at)
        if _library.adlb_gfmc_takes(call, option.name)
    ]
    function.__doc__ = "\n".join([(function.__doc__ or "").rstrip(), "", *lines])
    return function


def _options(call: Call, keywords: Mapping[str, Option]) -> CData:
    options = ffi.new("adlb_gfmc_options *", _library.adlb_gfmc_defaults())
    switches = {
        name: "on" if keywords[name] else "off"
        for name in ("split", "constraint", "tuning")
        if isinstance(keywords.get(name), bool)
    }
    call.set_options(_library.adlb_gfmc_options_set, options, {**keywords, **switches})
    return options


def _calculate(function: CData, call: Call, **keywords: Option) -> Result:
    with call:
        return Result._of(call, function, _options(call, keywords))


@_lists_options
def vmc(
    nucleus: str | None = None,
    potential: str | None = None,
    *,
    threads: int | None = None,
    device: Device = "auto",
    comm: Communicator | None = None,
    progress: Progress = False,
    **options: Option,
) -> Result:
    """The variational energy by term, radii and densities."""
    call = Call(threads, device, comm, progress)
    return _calculate(_library.adlb_gfmc_vmc, call, nucleus=nucleus, potential=potential, **options)


@_lists_options
def gfmc(
    nucleus: str | None = None,
    potential: str | None = None,
    *,
    threads: int | None = None,
    device: Device = "auto",
    comm: Communicator | None = None,
    progress: Progress = False,
    **options: Option,
) -> Result:
    """VMC, and then the same after projection in imaginary time."""
    call = Call(threads, device, comm, progress)
    return _calculate(
        _library.adlb_gfmc_gfmc, call, nucleus=nucleus, potential=potential, **options
    )


@_lists_options
def optimise(
    nucleus: str | None = None,
    potential: str | None = None,
    *,
    threads: int | None = None,
    device: Device = "auto",
    comm: Communicator | None = None,
    progress: Progress = False,
    **options: Option,
) -> Result:
    """Better trial parameters. `output`, like the result's `save`, writes a `parameters` file."""
    call = Call(threads, device, comm, progress)
    return _calculate(
        _library.adlb_gfmc_optimise, call, nucleus=nucleus, potential=potential, **options
    )


@_lists_options
def transition(
    nucleus: str | None = None,
    potential: str | None = None,
    *,
    threads: int | None = None,
    device: Device = "auto",
    comm: Communicator | None = None,
    progress: Progress = False,
    **options: Option,
) -> Result:
    """One-body E2 and M1, or Fermi and Gamow-Teller, matrix elements between two states."""
    call = Call(threads, device, comm, progress)
    return _calculate(
        _library.adlb_gfmc_transition, call, nucleus=nucleus, potential=potential, **options
    )


def deuteron(potential: str, *, table: Path | None = None, no_coulomb: bool = False) -> Result:
    """Its energy, D-state probability and radius, from the radial equations."""
    return _calculate(
        _library.adlb_gfmc_deuteron, Call(), potential=potential, table=table, no_coulomb=no_coulomb
    )


@dataclass(frozen=True, eq=False)
class Potential:
    """`table[distance][column]` in MeV. Each column is also an attribute, such as `v1`."""

    r_fm: Array
    columns: tuple[str, ...]
    table: Array

    def __getattr__(self, name: str) -> Array:
        if name not in vars(self).get("columns", ()):
            raise AttributeError(f"this potential has no {name!r}")
        return self.table[..., self.columns.index(name)]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.columns]


def potential(
    potential: str, r: ArrayLike, *, table: Path | None = None, electromagnetic: bool = False
) -> Potential:
    """The factors of the 18 operators, or AV18's 14 electromagnetic terms, at distances in fm."""
    try:
        r_fm = np.asarray(r).astype(np.float64, "C", "same_kind", copy=False)
    except (TypeError, ValueError) as fault:
        raise Error(f"r must be an array of real numbers: {fault}") from None
    with Call() as call:
        options = _options(
            call, {"potential": potential, "table": table, "electromagnetic": electromagnetic}
        )
        names = rows(lambda k: _library.adlb_gfmc_potential_column(options.electromagnetic, k))
        columns = tuple(map(text_of, names))
        factors = np.empty((*r_fm.shape, len(columns)))
        distances, values = (ffi.from_buffer("double[]", array) for array in (r_fm, factors))
        call.check(
            _library.adlb_gfmc_potential(call.context, options, distances, r_fm.size, values)
        )
    return Potential(r_fm, columns, factors)

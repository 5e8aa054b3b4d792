"""The deuteron from the table of a force, by a method that shares nothing with adlb-gfmc's."""

import h5py
import numpy as np

from support.compare import assert_close
from support.gfmc import gfmc
from support.programs import run

PROTON_MOMENT, NEUTRON_MOMENT = 2.792847, -1.913043
HBAR2_OVER_MASS = 41.47106
STEP_FM, POINTS = 0.15, 330


def bessel(order, x):
    x = np.maximum(x, 1e-2)
    sine, cosine = np.sin(x) / x, np.cos(x) / x**2
    return sine if order == 0 else (3 / x**2 - 1) * sine - 3 * cosine


class Deuteron:
    """Without the Coulomb force. The waves u and w are sums of sines, whose squares add up to 1."""

    def __init__(self, potential):
        index = np.arange(1, POINTS + 1)
        self.r = r = STEP_FM * index
        table = run("adlb-gfmc potential --potential", potential, "--r", ",".join(map(str, r))).csv
        v = np.array([table[f"v{k}"] for k in range(1, 15)])
        central, spin, tensor, spin_orbit, l2, l2_spin, spin_orbit2 = v[0::2] - 3 * v[1::2]
        s_wave = central + spin
        d_wave = s_wave - 2 * tensor - 3 * spin_orbit + 6 * (l2 + l2_spin) + 9 * spin_orbit2
        k = np.pi * index / (STEP_FM * (POINTS + 1))
        sines = np.sqrt(2 / (POINTS + 1)) * np.sin(np.outer(r, k))
        kinetic = HBAR2_OVER_MASS * (sines * k**2) @ sines
        coupling = np.diag(np.sqrt(8) * tensor)
        barrier = 6 * HBAR2_OVER_MASS / r**2
        energies, states = np.linalg.eigh(
            np.block(
                [
                    [kinetic + np.diag(s_wave), coupling],
                    [coupling, kinetic + np.diag(d_wave + barrier)],
                ]
            )
        )
        self.u, self.w = u, w = states[:, 0].reshape(2, -1)
        self.energy = energies[0]
        self.proton_radius = np.sqrt((u**2 + w**2) @ r**2) / 2
        self.quadrupole_moment = w * (np.sqrt(8) * u - w) @ r**2 / 20
        spins = PROTON_MOMENT + NEUTRON_MOMENT
        self.magnetic_moment = spins - 1.5 * (spins - 0.5) * w @ w

    def momentum_distribution(self, k):
        x = np.outer(k, self.r)
        s_wave, d_wave = bessel(0, x) @ (self.r * self.u), bessel(2, x) @ (self.r * self.w)
        return STEP_FM * (s_wave**2 + d_wave**2) / (2 * np.pi**2)

    def point_form_factor(self, q):
        return bessel(0, np.outer(q, self.r) / 2) @ (self.u**2 + self.w**2)


def check_deuteron(flags, error_share):
    """With AV18. No error is above that share, those of the momenta up to 2 / fm included."""
    exact = Deuteron("av18")
    assert_close(exact.energy, -2.242210, atol=1e-5)
    result = gfmc(
        flags, "--nucleus 2H --potential av18 --no-coulomb --threads 1 --momenta --output 2H.h5"
    ).json
    for name in "proton_radius", "magnetic_moment", "quadrupole_moment":
        value, error, expected = result[name], result[f"{name}_error"], getattr(exact, name)
        print(f"{name} {value:.5f} +- {error:.5f}, exactly {expected:.5f}")
        assert error < error_share * expected
        assert_close(value, expected, sigmas=4, errors=[error])

    with h5py.File("2H.h5") as file:
        momenta, charge = file["variational/momentum"], file["variational/form_factor"]
        expected, error = exact.momentum_distribution(momenta["k"]), momenta["proton_error"][:]
        assert (error < error_share * expected)[:21].all()
        assert_close(momenta["proton"], expected, sigmas=5, errors=[error])

        # Kelly's fit, Phys. Rev. C 70, 068202, is within 3% of the program's form factors here.
        q = charge["q"][:61]
        tau = (q * 197.327 / (2 * 938.272)) ** 2
        proton = (1 - 0.24 * tau) / (1 + tau * (10.98 + tau * (12.82 + 21.97 * tau)))
        neutron = 1.70 * tau / (1 + 3.30 * tau) / (1 + 4.96 * tau) ** 2
        expected = exact.point_form_factor(q) * (proton + neutron) / np.sqrt(1 + tau)
        assert_close(
            charge["charge"][:61],
            expected,
            rtol=0.03,
            sigmas=5,
            errors=[charge["charge_error"][:61]],
        )

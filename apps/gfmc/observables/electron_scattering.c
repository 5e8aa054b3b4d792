/* Sums of Gaussians from de Vries, de Jager and de Vries, At. Data Nucl. Data Tables 36, 495. */
#include "gfmc/observables/electron_scattering.h"

#include <math.h>

enum { GAUSSIANS = 11 };

typedef struct {
    int nucleons, protons;
    double rms_width_fm;
    double radius_fm[GAUSSIANS], share[GAUSSIANS];
} gaussian_fit;

static const gaussian_fit FITS[] = {
    {4,
     2,
     1.0,
     {0.2, 0.6, 0.9, 1.4, 1.9, 2.3, 2.6, 3.5, 4.9},
     {0.034724, 0.430761, 0.203166, 0.192986, 0.083866, 0.033007, 0.014201, 0.006860, 0.000438}},
    {12,
     6,
     1.2,
     {0, 0.4, 1.0, 1.3, 1.7, 2.3, 2.7, 3.5, 4.3, 5.4, 6.7},
     {0.016690, 0.050325, 0.128621, 0.180515, 0.219097, 0.278416, 0.058779, 0.057817, 0.007739,
      0.002001, 0.000007}},
};

static const gaussian_fit *fit_of(const nucleus *species)
{
    for (size_t k = 0; k < sizeof FITS / sizeof *FITS; k++)
        if (FITS[k].nucleons == species->nucleons && FITS[k].protons == species->protons &&
            species->twice_j == 0 && species->twice_t == 0)
            return &FITS[k];
    return NULL;
}

double scattering_density(const nucleus *species, double r_fm)
{
    const gaussian_fit *fit = fit_of(species);
    if (!fit)
        return NAN;
    const double width = fit->rms_width_fm * sqrt(2.0 / 3), x = r_fm / width;
    double sum = 0;
    for (int k = 0; k < GAUSSIANS; k++) {
        const double centre = fit->radius_fm[k] / width;
        sum += fit->share[k] / (1 + 2 * centre * centre) *
               (exp(-pow(x - centre, 2)) + exp(-pow(x + centre, 2)));
    }
    return fit->protons * sum / (2 * pow(sqrt(M_PI) * width, 3));
}

double scattering_form_factor(const nucleus *species, double q_per_fm)
{
    const gaussian_fit *fit = fit_of(species);
    if (!fit)
        return NAN;
    const double width = fit->rms_width_fm * sqrt(2.0 / 3);
    double sum = 0;
    for (int k = 0; k < GAUSSIANS; k++) {
        const double x = q_per_fm * fit->radius_fm[k],
                     ratio = 2 * pow(fit->radius_fm[k] / width, 2);
        sum += fit->share[k] * (cos(x) + ratio * (x > 0 ? sin(x) / x : 1)) / (1 + ratio);
    }
    return sum * exp(-pow(q_per_fm * width / 2, 2));
}

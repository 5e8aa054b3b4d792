/* Light nuclei, by variational and Green's function Monte Carlo. Units are MeV and fm.
 *
 *     adlb_gfmc_options options = adlb_gfmc_defaults();
 *     options.nucleus = "4He";
 *     options.potential = "av18+uix";
 *     adlb_result *result = NULL;
 *     if (adlb_gfmc_gfmc(context, &options, &result) == ADLB_OK)
 *         printf("%g MeV\n", adlb_result_number(result, "energy"));
 *     adlb_result_free(result);
 *
 * Each call is a command of adlb-gfmc, and gives its bits; docs/gfmc.md says what a result holds.
 * Link with `pkg-config adlb_gfmc`.
 *
 * A call gives ADLB_FAILED for an option that is missing, out of range or another call's, for a
 * file that cannot be read or written, and for a run that needs more memory than it has. *result
 * is set on rank 0 if there is one, and is otherwise NULL; free it whatever the status. */
#ifndef ADLB_GFMC_H
#define ADLB_GFMC_H

#include <adlb/montecarlo.h>
#include <adlb/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    ADLB_GFMC_VMC,
    ADLB_GFMC_GFMC,
    ADLB_GFMC_OPTIMISE,
    ADLB_GFMC_POTENTIAL,
    ADLB_GFMC_DEUTERON,
    ADLB_GFMC_TRANSITION,
    ADLB_GFMC_CALLS
} adlb_gfmc_call;

typedef enum { ADLB_GFMC_AUTO, ADLB_GFMC_ON, ADLB_GFMC_OFF } adlb_gfmc_switch;

/* States of one total isospin, or all charge states, which is slower. */
typedef enum { ADLB_GFMC_ISOSPIN, ADLB_GFMC_CHARGE } adlb_gfmc_basis;

/* Each field is the flag of its name. A field that keeps its default leaves the choice to the code.
 * Texts are not copied, and must last through the call. */
typedef struct {
    const char *potential;  /* needed; such as "av18" or "av18+uix" */
    const char *table;      /* a file of other factors for its 18 operators */
    bool no_coulomb;        /* leave out every electromagnetic term */
    const char *three_body; /* other strengths for the three-nucleon force, as "name=value,..." */

    /* For vmc, gfmc, optimise and transition. */
    const char *nucleus;        /* needed; such as "4He" */
    const char *spin, *isospin; /* of a p-shell state, such as "3" or "1/2" */
    const char *parameters;     /* a file as optimise writes it, or a tuned run's result */
    bool untuned;               /* start from a rough guess, not the built-in parameters */
    adlb_gfmc_basis basis;
    long warm_up;  /* generations of VMC before measuring */
    size_t memory; /* refuse a run that needs more bytes than this on a rank */
    adlb_montecarlo_options montecarlo;

    /* For vmc and gfmc; the first two for transition too. */
    adlb_gfmc_switch split;  /* share each sample among ranks; it changes no bit */
    adlb_gfmc_switch tuning; /* optimise the trial function first */
    long states;             /* the lowest so many with this spin and isospin */
    bool momenta;            /* also measure the momentum distributions */
    bool estimate;           /* do as adlb_gfmc_estimate does */

    /* For gfmc and transition. Times are in 1/MeV. */
    double tau;                  /* the length of a path */
    double average_from;         /* the energy is averaged after this time */
    adlb_gfmc_switch constraint; /* of the path; left to itself, in the p shell */
    long release;                /* unconstrained steps before a measurement */

    /* For transition. What is not said of the final state is as in its nucleus's ground state. */
    const char *to_nucleus; /* left to itself, the same nucleus */
    const char *to_spin, *to_isospin, *to_parameters;
    adlb_gfmc_call method; /* ADLB_GFMC_GFMC, which is the default, or ADLB_GFMC_VMC */
    double gamma_energy;   /* gives the widths for a photon of this energy */

    /* For optimise. */
    long iterations; /* also of vmc's and gfmc's tuning, and of their parting of states */
    double radius;   /* keep the rms radius within this */

    /* For potential: AV18's electromagnetic terms in place of the strong part. */
    bool electromagnetic;
} adlb_gfmc_options;

adlb_gfmc_options adlb_gfmc_defaults(void);

/* Sets the field of that flag, such as "warm-up", from text. A switch takes NULL for true. */
adlb_status adlb_gfmc_options_set(adlb_context *context, adlb_gfmc_options *options,
                                  const char *name, const char *text);

/* The variational energy by term, radii and densities. ADLB_STOPPED comes with a result of what
 * there is so far, here and in the next three. */
adlb_status adlb_gfmc_vmc(adlb_context *context, const adlb_gfmc_options *options,
                          adlb_result **result);

/* VMC, and then the same after projection in imaginary time. */
adlb_status adlb_gfmc_gfmc(adlb_context *context, const adlb_gfmc_options *options,
                           adlb_result **result);

/* Better trial parameters. `output`, like adlb_result_save, writes a file for `parameters`. */
adlb_status adlb_gfmc_optimise(adlb_context *context, const adlb_gfmc_options *options,
                               adlb_result **result);

/* The one-body E2 and M1, or Fermi and Gamow-Teller, reduced matrix elements between two states,
 * with their strengths; see docs/gfmc-observables.md. ADLB_FAILED also: none connects the two. */
adlb_status adlb_gfmc_transition(adlb_context *context, const adlb_gfmc_options *options,
                                 adlb_result **result);

/* Predicts the memory, core-hours and usable cores of `method`, which is ADLB_GFMC_VMC or
 * ADLB_GFMC_GFMC, by timing a few samples on rank 0. */
adlb_status adlb_gfmc_estimate(adlb_context *context, const adlb_gfmc_options *options,
                               adlb_gfmc_call method, adlb_result **result);

/* The deuteron's energy, D-state probability and radius, from its radial equations. */
adlb_status adlb_gfmc_deuteron(adlb_context *context, const adlb_gfmc_options *options,
                               adlb_result **result);

/* Fills values_mev[count][columns] with the pair potential at each distance, on every rank that
 * calls it; it is not collective. The columns are the factors of AV18's 18 operators, or its 14
 * electromagnetic terms. ADLB_FAILED also: a distance is not from 0 to 10,000, or the potential is
 * infinite there. */
adlb_status adlb_gfmc_potential(adlb_context *context, const adlb_gfmc_options *options,
                                const double *r_fm, size_t count, double *values_mev);

enum { ADLB_GFMC_OPERATORS = 18, ADLB_GFMC_ELECTROMAGNETIC_TERMS = 14 };

/* What there is, by index or name, for a program that offers it. Each gives NULL past the end. */
const char *adlb_gfmc_call_name(adlb_gfmc_call call);
const char *adlb_gfmc_potential_column(bool electromagnetic, size_t index);
const adlb_option *adlb_gfmc_option_at(size_t index);
bool adlb_gfmc_takes(adlb_gfmc_call call, const char *option_name);

typedef enum { ADLB_GFMC_NUCLEI, ADLB_GFMC_POTENTIALS, ADLB_GFMC_OBSERVABLES } adlb_gfmc_list;

/* *help, unless `help` is NULL, is set to a line about it, which may be empty. Three-nucleon forces
 * are listed last, as "+uix". */
const char *adlb_gfmc_name_at(adlb_gfmc_list list, size_t index, const char **help);

#ifdef __cplusplus
}
#endif
#endif

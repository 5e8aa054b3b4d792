/* A panel for each observable that has curves, and one for E(tau). */
#include "base/memory.h"
#include "gfmc/reports/findings.h"
#include "plot/plot.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { MOST_POINTS = 128 };

/* What a panel points to. */
typedef struct {
    plot_series series[MOST_PARTS + 1];
    double heights[MOST_PARTS + 1][MOST_POINTS];
} panel_store;

static void add_series(const findings *self, const observable *row, plot_series series,
                       plot_panel *panel, panel_store *store)
{
    const curve_axis *axis = row->axis;
    const int first = axis->first_plotted;
    double *heights = store->heights[panel->series_count];
    assert(axis->points <= MOST_POINTS);
    for (int k = first; k < axis->points; k++)
        heights[k] = row->least_plotted > 0 ? fabs(series.y[k]) : series.y[k];
    series.x = findings_best(self, axis, axis->name, "") + first;
    series.y = heights + first;
    series.error = series.error ? series.error + first : NULL;
    series.count = (size_t)(axis->points - first);
    store->series[panel->series_count++] = series;
}

static plot_panel panel_of(const findings *self, const observable *row, panel_store *store)
{
    const curve_axis *axis = row->axis;
    const double *experiment = findings_experiment(self, row);
    plot_panel panel = {NULL,
                        {row->x_label, .high = axis->plotted_reach(&self->asked.species)},
                        {.label = row->y_label},
                        .series = store->series};
    if (experiment)
        add_series(
            self, row,
            (plot_series){"measured", .y = experiment, .style = PLOT_DASHED, .colour = PLOT_BLACK},
            &panel, store);
    const char *method = self->estimator_count > 1 ? "GFMC" : "VMC";
    for (int part = 0; row->parts[part].name; part++) {
        const char *name = row->parts[part].name;
        add_series(self, row,
                   (plot_series){row->parts[1].name ? name : method,
                                 .y = findings_best(self, axis, name, ""),
                                 .error = findings_best(self, axis, name, "_error"),
                                 .style = row->parts[part].is_dashed ? PLOT_DASHED : PLOT_LINE,
                                 .colour = (plot_colour)(PLOT_BLUE + part)},
                   &panel, store);
    }
    if (row->least_plotted > 0)
        panel.y = (plot_axis){row->y_label, row->least_plotted, 2 * store->series[0].y[0],
                              .logarithmic = true};
    return panel;
}

bool findings_plot(adlb_context *context, const void *data, const char *path)
{
    const findings *self = data;
    const outcome *found = &self->found;
    const nucleus *species = &self->asked.species;
    const observable *const *rows = KERNEL_BEST(observables)();
    size_t most_panels = 1, panel_count = 0;
    while (rows[most_panels - 1])
        most_panels++;
    SCOPED plot_panel *panels = memory_allocate(context, most_panels, sizeof *panels);
    SCOPED panel_store *stores = memory_allocate(context, most_panels, sizeof *stores);
    if (!panels || !stores)
        return false;
    for (; *rows; rows++)
        if ((*rows)->axis && findings_best(self, (*rows)->axis, (*rows)->parts[0].name, "")) {
            panels[panel_count] = panel_of(self, *rows, &stores[panel_count]);
            panel_count++;
        }

    const size_t count = found->history_count;
    const double span[2] = {count ? found->tau_per_mev[self->asked.first_averaged + 1] : 0,
                            count ? found->tau_per_mev[count - 1] : 0};
    const double mean[2] = {found->energy.value, found->energy.value};
    const double error[2] = {found->energy.error, found->energy.error};
    const plot_series energies[2] = {{"average", span, mean, error, .count = 2},
                                     {"GFMC", found->tau_per_mev, found->history_mev,
                                      found->history_error_mev, count, .style = PLOT_POINTS}};
    if (count > 0)
        panels[panel_count++] = (plot_panel){NULL,
                                             {.label = "*τ* (MeV^{-1})"},
                                             {.label = "*E* (MeV)"},
                                             .series = energies,
                                             .series_count = 2};

    char title[NAME_BYTES + FORCE_NAME_BYTES];
    snprintf(title, sizeof title, "^{%d}%s, %s", species->nucleons,
             species->name + strspn(species->name, "0123456789"), self->asked.potential_name);
    panels[0].title = title;
    return plot_write(context, path, panels, panel_count, (panel_count + 1) / 2);
}

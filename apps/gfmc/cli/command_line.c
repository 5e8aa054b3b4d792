#include "gfmc/cli/command_line.h"

#include "cli/app.h"
#include "cli/flags.h"

#include <string.h>

enum { ALL_CALLS = (1 << ADLB_GFMC_CALLS) - 1, HEADER_BYTES = 64 };

static const adlb_option distances = {"r", "R,R,...", "Distances in fm"};
static library_flags flags;

/* A bit for each call. */
static int takers_of(const adlb_option *option)
{
    int takers = 0;
    for (adlb_gfmc_call call = 0; call < ADLB_GFMC_CALLS; call++)
        takers |= adlb_gfmc_takes(call, option->name) << call;
    return takers;
}

/* Such as "vmc, gfmc and optimise:". */
static void offer_header(int takers)
{
    static char headers[ALL_CALLS][HEADER_BYTES];
    char *header = headers[takers];
    for (int rest = takers; rest;) {
        const char *name = adlb_gfmc_call_name((adlb_gfmc_call)__builtin_ctz((unsigned)rest));
        const size_t used = strlen(header);
        rest &= rest - 1;
        snprintf(header + used, HEADER_BYTES - used, "%s%s", name,
                 !rest               ? ":"
                 : rest & (rest - 1) ? ", "
                                     : " and ");
    }
    flags_offer(&flags, &(adlb_option){.help = header});
    flags.options[flags.count - 1].key = 0;
}

/* Flags that the same commands take come together. */
static void offer_flags(void)
{
    bool is_offered[ALL_CALLS + 1] = {false};
    const adlb_option *option = NULL;
    for (size_t first = 0; (option = adlb_gfmc_option_at(first)); first++) {
        const int takers = takers_of(option);
        if (is_offered[takers])
            continue;
        is_offered[takers] = true;
        if (takers != ALL_CALLS)
            offer_header(takers);
        for (size_t k = first; (option = adlb_gfmc_option_at(k)); k++)
            if (takers_of(option) == takers)
                flags_offer(&flags, option);
        if (takers == 1 << ADLB_GFMC_POTENTIAL)
            flags_offer(&flags, &distances);
    }
}

static adlb_gfmc_call call_named(const char *text)
{
    const char *names[ADLB_GFMC_CALLS + 1];
    for (adlb_gfmc_call call = 0; call <= ADLB_GFMC_CALLS; call++)
        names[call] = adlb_gfmc_call_name(call);
    return (adlb_gfmc_call)flag_choice("the command",
                                       strcmp(text, "optimize") == 0 ? "optimise" : text, names);
}

static error_t on_flag(int key, char *text, struct argp_state *state)
{
    command_line *self = state->input;
    const char *name = flags_name_of(&flags, key);
    if (name == distances.name)
        self->distances = text;
    else if (name)
        app_call(adlb_gfmc_options_set(app.context, &self->options, name, text));
    else if (key == ARGP_KEY_ARG && state->arg_num == 0)
        self->call = call_named(text);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a command: vmc, gfmc, optimise, transition, potential or deuteron");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void print_list(const char *title, adlb_gfmc_list list, FILE *stream)
{
    const char *help = NULL, *name = NULL;
    fputs(title, stream);
    for (size_t k = 0; (name = adlb_gfmc_name_at(list, k, &help)); k++)
        if (*help)
            fprintf(stream, "\n  %-18s%s", name, help);
        else
            fprintf(stream, k ? ", %s" : " %s", name);
    fputs("\n\n", stream);
}

static char *add_lists(int key, const char *text, void *input)
{
    (void)input;
    if (key != ARGP_KEY_HELP_POST_DOC)
        return (char *)text;
    char *whole = NULL;
    size_t length = 0;
    FILE *stream = app_text_stream(&whole, &length);
    print_list("Nuclei:", ADLB_GFMC_NUCLEI, stream);
    print_list("Potentials:", ADLB_GFMC_POTENTIALS, stream);
    print_list("Measured besides the energy:", ADLB_GFMC_OBSERVABLES, stream);
    fputs(text, stream);
    fclose(stream);
    return whole;
}

command_line command_line_read(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &device_flag}, {0}};
    static const struct argp parser = {
        flags.options,
        on_flag,
        "vmc|gfmc|optimise|transition|potential|deuteron",
        "Variational and Green's function Monte Carlo for light nuclei, in MeV and fm.\v"
        "Example: adlb-gfmc gfmc --nucleus 4He --potential av18+uix --target-error 0.1",
        .children = children,
        .help_filter = add_lists};
    command_line self = {.options = adlb_gfmc_defaults()};
    offer_flags();
    app_start(argc, argv, &parser, &self);
    if (self.distances && self.call != ADLB_GFMC_POTENTIAL)
        app_fail("--r does not apply to the %s command", adlb_gfmc_call_name(self.call));
    return self;
}

#include "search.h"

#include "../cli/commands.h"
#include "../cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: evcl tune [OPTION...]\n"
    "\n"
    "Times kernels under other tile sizes and counts of work-groups, checks their values, and stores the\n"
    "fastest numbers beside the kernel cache. Later runs on this device and driver use them. Run it on an "
    "idle\n"
    "device.\n"
    "\n"
    "  --device D    an index, part of a name, cpu or gpu; by default EVCL_DEVICE\n"
    "  --seconds N   try no new candidate after so long; by default 180\n"
    "  --size N      jobs have about 2^N elements, from 12 to 28; by default 24 on a CPU and 26 on a GPU\n"
    "  --show        only print the numbers in force\n"
    "  --reset       only go back to the built-in numbers\n";

typedef struct request {
    const char *device;
    int seconds, size_bits;
    bool show, reset, help;
} request;

static bool read_option(request *r, command_line *line)
{
    take_option_name(line);
    const char *option = line->option;
    bool *flag = strcmp(option, "--show") == 0    ? &r->show
                 : strcmp(option, "--reset") == 0 ? &r->reset
                 : strcmp(option, "--help") == 0  ? &r->help
                                                  : NULL;
    if (flag)
        return *flag = takes_no_value(line);
    if (strcmp(option, "--device") == 0)
        return take_value(line) && (r->device = line->value);
    if (strcmp(option, "--seconds") == 0)
        return take_value(line) && parse_option_number("tune", option, line->value, 1, 86400, &r->seconds);
    if (strcmp(option, "--size") == 0)
        return take_value(line) && parse_option_number("tune", option, line->value, 12, 28, &r->size_bits);
    return complain("unknown option '%s'; see evcl tune --help", option);
}

static void show(const tuning *t, const evcl_context *ctx)
{
    evcl_device_info info = {.size = sizeof info};
    evcl_context_device(ctx, &info);
    printf("evcl %s on %s; %s, driver %s\n", evcl_version(), info.name, info.platform, info.driver);
    printf("%-22s%10s%10s\n", "number", "built-in", "in force");
    for (const evcl_tuning_number *n = t->numbers; n < t->numbers + t->count; n++)
        printf("%-22s%10d%10d\n", n->name, n->builtin, n->value);
    printf("EVCL_TUNING=%s\n", text_of(t).text);
}

/* Stores that text's numbers, or with NULL those that any program would get; and reads them into `t`. */
static bool settle(tuning *t, const testbed *bed, const char *text, bool store)
{
    candidate c;
    const bool ok = candidate_open(&c, bed, text) && tuning_of(t, c.ctx) &&
                    (!store || evcl_tuning_store(c.ctx) == EVCL_OK ||
                     complain("%s", without_function(evcl_message(NULL))));
    candidate_close(&c);
    return ok;
}

static bool improve(tuning *t, testbed *bed, int seconds)
{
    const tuning before = *t;
    tuning stored;
    int searched;
    /* Storing what is there already shows, before any waiting, whether the result could be kept. */
    if (!settle(&stored, bed, "", true) || !search(t, bed, seconds, &searched) ||
        !compare_tunings(&before, t, bed) || !settle(&stored, bed, text_of(t).text, true))
        return false;
    if (searched < t->count)
        printf("There was time for %d of the %d numbers. Another run gets further, since its kernels are "
               "cached.\n",
               searched, t->count);
    putchar('\n');
    return true;
}

int tune_command(int argc, char **argv)
{
    request r = {.seconds = 180};
    for (command_line line = {.next = argv, .end = argv + argc}; line.next < line.end;)
        if (!read_option(&r, &line))
            return EXIT_USAGE;
    if (r.help)
        return fputs(usage, stdout), EXIT_SUCCESS;
    testbed bed;
    tuning t;
    const bool ok = testbed_open(&bed, r.device, r.size_bits) &&
                    settle(&t, &bed, r.reset ? "builtin" : NULL, r.reset) &&
                    (r.show || r.reset || improve(&t, &bed, r.seconds));
    if (ok)
        show(&t, bed.ctx);
    evcl_context_destroy(bed.ctx);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

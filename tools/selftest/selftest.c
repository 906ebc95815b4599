/* `evcl selftest`: its options and its report. */
#include "../cli/commands.h"
#include "../cli/options.h"
#include "../os/system.h"
#include "check.h"
#include "facts.h"
#include "isolation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_TIMEOUT = 60,
    LONGEST_TIMEOUT = 86400
};

static const check *const groups[] = {transfer_checks,   runtime_checks,
                                      number_checks,     primitive_checks,
                                      statistics_checks, program_checks,
                                      kernel_checks,     signal_checks,
                                      product_checks,    network_checks,
                                      dense_checks,      sparse_checks,
                                      file_checks,       NULL};

#define EACH_CHECK(item)                                      \
    for (const check *const *group = groups; *group; group++) \
        for (const check *item = *group; (item)->name; (item)++) /* NOLINT(bugprone-macro-parentheses) */

static struct {
    const char *device;
    int timeout, name_count;
    char **names;
} chosen = {.timeout = USUAL_TIMEOUT};

static void print_usage(FILE *stream)
{
    fprintf(
        stream,
        "usage: evcl selftest [--device DEVICE] [--timeout SECONDS] [CHECK...]\n"
        "\n"
        "Compares the device's results with the host's, and prints a report for a bug tracker.\n"
        "Each check has a process of its own, so the others go on after a crash or a hang.\n"
        "\n"
        "  --device DEVICE    an index, cpu, gpu, or part of a name; by default EVCL_DEVICE, else the best\n"
        "  --timeout SECONDS  when a check counts as hung; by default %d\n"
        "\n"
        "Checks, of which all run unless some are named:\n",
        USUAL_TIMEOUT);
    EACH_CHECK (listed)
        fprintf(stream, "  %-16s %s\n", listed->name, listed->summary);
}

static bool is_check(const char *name)
{
    EACH_CHECK (listed)
        if (strcmp(listed->name, name) == 0)
            return true;
    return false;
}

static bool is_chosen(const check *candidate)
{
    for (int i = 0; i < chosen.name_count; i++)
        if (strcmp(chosen.names[i], candidate->name) == 0)
            return true;
    return chosen.name_count == 0;
}

/* It gathers the names at the start of argv. */
static bool parse_options(int argc, char **argv)
{
    chosen.names = argv;
    for (int i = 0; i < argc; i++) {
        bool is_device = strcmp(argv[i], "--device") == 0, is_timeout = strcmp(argv[i], "--timeout") == 0;
        if ((is_device || is_timeout) && i + 1 == argc)
            return fprintf(stderr, "evcl selftest: %s needs a value\n", argv[i]), false;
        if (is_device) {
            chosen.device = argv[++i];
        } else if (is_timeout) {
            if (!parse_option_number("selftest", "--timeout", argv[++i], 1, LONGEST_TIMEOUT, &chosen.timeout))
                return false;
        } else if (is_check(argv[i])) {
            chosen.names[chosen.name_count++] = argv[i];
        } else {
            return fprintf(stderr, "evcl selftest: unknown check or option '%s'\n", argv[i]), false;
        }
    }
    return true;
}

/* The command starts itself with these arguments: CHILD_OPTION NAME TIMEOUT [DEVICE] */
#define CHILD_OPTION "--child"
static const check device_facts = {.name = "facts", .run = print_device_facts};

static int run_as_child(int argc, char **argv)
{
    const check *named = &device_facts;
    EACH_CHECK (listed)
        if (strcmp(listed->name, argv[1]) == 0)
            named = listed;
    become_expendable((int)strtol(argv[2], NULL, 10));
    open_device(argc > 3 ? argv[3] : NULL);
    named->run();
    close_device();
    return PASSED;
}

static outcome run_in_child(const check *item)
{
    char timeout[16];
    snprintf(timeout, sizeof timeout, "%d", chosen.timeout);
    return run_isolated((const char *[]){"selftest", CHILD_OPTION, item->name, timeout, chosen.device, NULL},
                        chosen.timeout);
}

static void print_outcome(const char *name, const outcome *found)
{
    static const char *const words[] = {"ok", "skipped", "FAILED", "CRASHED", "HUNG"};
    printf("%-8s %-16s %5.1f s\n", words[found->verdict - PASSED], name, found->seconds);
    for (const char *line = found->output; found->verdict != PASSED && *(line += strspn(line, "\n"));) {
        int length = (int)strcspn(line, "\n");
        printf("           %.*s\n", length, line);
        line += length;
    }
}

int selftest_command(int argc, char **argv)
{
    if (argc > 0 && (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0))
        return print_usage(stdout), EXIT_SUCCESS;
    if (argc >= 3 && strcmp(argv[0], CHILD_OPTION) == 0)
        return run_as_child(argc, argv);
    if (!parse_options(argc, argv))
        return print_usage(stderr), EXIT_USAGE;

    print_host_facts();
    outcome found = run_in_child(&device_facts);
    if (found.verdict != PASSED)
        return print_outcome("opening a device", &found), EXIT_FAILURE;
    printf("%s\n", found.output);

    int passed = 0, skipped = 0, failed = 0;
    double seconds = found.seconds;
    EACH_CHECK (listed)
        if (is_chosen(listed)) {
            found = run_in_child(listed);
            print_outcome(listed->name, &found);
            passed += found.verdict == PASSED;
            skipped += found.verdict == SKIPPED;
            failed += found.verdict >= FAILED;
            seconds += found.seconds;
        }
    printf("\n%d passed, %d skipped, %d failed, in %.0f s\n", passed, skipped, failed, seconds);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static bool as_json;
static const char *area = "";

static void print_text_member(const char *before, const char *key, const char *text)
{
    printf("%s\"%s\": \"", before, key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    putchar('"');
}

static void print_number_member(const char *key, double value, bool present)
{
    if (present && isfinite(value))
        printf(", \"%s\": %.10g", key, value);
}

void report_begin(bool json, const evcl_context *ctx, int log2_count, int repeats)
{
    evcl_device_info info = {.size = sizeof info};
    evcl_context_device(ctx, &info);
    const char *schedule = evcl_context_schedule(ctx) == EVCL_SCHEDULE_GPU ? "GPU" : "CPU";
    as_json = json;
    if (!json) {
        printf("%s (%s, driver %s), %s schedule, 2^%d float32 elements, median of %d\n", info.name,
               info.platform, info.driver, schedule, log2_count, repeats);
        printf("%-32s %9s %7s  %-14s %9s %6s\n", "job", "ms", "GB/s", "beside", "its ms", "speed");
        fflush(stdout);
        return;
    }
    print_text_member("{", "device", info.name);
    print_text_member(", ", "kind", info.type == EVCL_DEVICE_CPU ? "CPU" : "GPU");
    print_text_member(", ", "platform", info.platform);
    print_text_member(", ", "driver", info.driver);
    print_text_member(", ", "schedule", schedule);
    print_text_member(", ", "version", evcl_version());
    printf(", \"compute_units\": %d, \"size\": %d, \"repeats\": %d}\n", (int)info.compute_units, log2_count,
           repeats);
}

void report_area(const char *name)
{
    area = name;
}

static void print_object(const finding *found, const char *job)
{
    print_text_member("{", "area", area);
    print_text_member(", ", "job", job);
    print_number_member("ms", 1e3 * found->seconds, found->seconds > 0);
    print_number_member("bytes", found->bytes, found->bytes > 0);
    if (found->rival)
        print_text_member(", ", "rival", found->rival);
    print_number_member("rival_ms", 1e3 * found->rival_seconds, found->rival);
    if (found->unit)
        print_text_member(", ", "unit", found->unit);
    print_number_member("figure", found->figure, found->unit);
    putchar('}');
}

static void print_row(const finding *found, const char *job)
{
    printf("%-32s", job);
    if (found->seconds > 0)
        printf(" %9.3f", 1e3 * found->seconds);
    if (found->bytes > 0)
        printf(" %7.1f", found->bytes / 1e9 / found->seconds);
    if (found->rival)
        printf("%*s%-14s %9.3f %5.0f%%", found->bytes > 0 ? 2 : 10, "", found->rival,
               1e3 * found->rival_seconds, 100 * found->rival_seconds / found->seconds);
    if (found->unit)
        printf(fabs(found->figure) < 100 ? "  %.2f %s" : "  %.0f %s", found->figure, found->unit);
}

void report(finding found, const char *job, ...)
{
    char name[256];
    va_list values;
    va_start(values, job);
    vsnprintf(name, sizeof name, job, values);
    va_end(values);
    (as_json ? print_object : print_row)(&found, name);
    putchar('\n');
    fflush(stdout);
}

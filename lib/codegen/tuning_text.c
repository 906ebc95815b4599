#include "codegen/tuning_text.h"

#include "base/vector.h"

#include <stddef.h>
#include <string.h>

#define SEPARATORS ", \t\r\n"

typedef struct range {
    int lowest, highest;
} range;

typedef struct knob {
    const char *name;
    size_t offset;
    range cpu, gpu; /* zero where the schedule has no use for it */
} knob;

/* Every kernel is right, and fits any device's local memory or a thread's stack, throughout these ranges. */
#define KNOB(field, ...)                                 \
    {                                                    \
#field, offsetof(evi_tuning, field), __VA_ARGS__ \
    }
static const knob knobs[] = {
    KNOB(vector_bytes, .cpu = {16, 64}),
    KNOB(groups_per_unit, .cpu = {1, 64}, .gpu = {1, 128}),
    KNOB(product_block_rows, .cpu = {48, 384}),
    KNOB(product_row_bytes, .cpu = {256, 512}),
    KNOB(product_depth, .cpu = {64, 256}),
    KNOB(product_tile_area, .gpu = {4096, 32768}),
    KNOB(product_sums_bytes, .gpu = {64, 256}),
    KNOB(scan_groups_per_unit, .cpu = {1, 64}, .gpu = {1, 64}),
    KNOB(sort_groups_per_unit, .cpu = {1, 16}, .gpu = {1, 128}),
    KNOB(tile_bytes, .cpu = {32 << 10, 256 << 10}, .gpu = {8 << 10, 16 << 10}),
    KNOB(tile_side_bytes, .cpu = {128, 1024}, .gpu = {64, 512}),
    KNOB(totals_bytes, .cpu = {4 << 10, 32 << 10}),
    KNOB(reduction_strip, .gpu = {4, 64}),
    KNOB(scan_strip, .gpu = {8, 64}),
    KNOB(window_bytes, .gpu = {2 << 20, 256 << 20}),
};

static range range_of(const knob *k, const evi_target *target)
{
    if (target->gpu_schedule)
        return k->gpu;
    return target->family == EVI_FAMILY_CPU ? k->cpu : (range){0};
}

static int value_of(const knob *k, const evi_tuning *tuning)
{
    int value;
    memcpy(&value, (const char *)tuning + k->offset, sizeof value);
    return value;
}

bool evi_tuning_describe(const evi_target *target, int index, evcl_tuning_number *number)
{
    for (const knob *k = knobs; k < knobs + EVI_COUNT(knobs); k++) {
        const range allowed = range_of(k, target);
        if (allowed.lowest && index-- == 0) {
            *number = (evcl_tuning_number){sizeof *number,
                                           k->name,
                                           value_of(k, evi_tuning_of(target)),
                                           value_of(k, evi_builtin_tuning(target)),
                                           allowed.lowest,
                                           allowed.highest};
            return true;
        }
    }
    return false;
}

static bool set(evi_tuning *tuning, const knob *k, range allowed, const char *digits, const char *source,
                evi_error *error)
{
    /* One setting can then serve the contexts of a CPU and of a GPU. */
    if (!allowed.lowest)
        return true;
    uint64_t asked = 0;
    const bool is_number = evi_parse_unsigned(digits, &asked);
    for (int value = allowed.lowest; is_number && value <= allowed.highest; value *= 2)
        if ((uint64_t)value == asked) {
            memcpy((char *)tuning + k->offset, &value, sizeof value);
            return true;
        }
    return evi_fail(error, EVCL_ERROR_ARGUMENT,
                    "%s sets %s to \"%s\", which is not %d times a power of two, up to %d", source, k->name,
                    digits, allowed.lowest, allowed.highest);
}

bool evi_tuning_read(evi_tuning *tuning, const evi_target *target, const char *text, const char *source,
                     evi_error *error)
{
    while (*(text += strspn(text, SEPARATORS))) {
        char word[EVI_NAME_BYTES] = "";
        const size_t length = strcspn(text, SEPARATORS), name_length = strcspn(text, "=" SEPARATORS);
        memcpy(word, text, EVI_MIN(length, sizeof word - 1));
        text += length;
        if (strcmp(word, "builtin") == 0) {
            *tuning = *evi_builtin_tuning(target);
            continue;
        }
        const knob *k = knobs, *const end = knobs + EVI_COUNT(knobs);
        while (k < end && (strlen(k->name) != name_length || strncmp(k->name, word, name_length) != 0))
            k++;
        if (k == end || name_length == length || length >= sizeof word)
            return evi_fail(error, EVCL_ERROR_ARGUMENT,
                            "%s has \"%s\", which is no name=value of those that `evcl tune --show` lists",
                            source, word);
        if (!set(tuning, k, range_of(k, target), word + name_length + 1, source, error))
            return false;
    }
    return true;
}

void evi_tuning_write(evi_text *text, const evi_target *target)
{
    evcl_tuning_number number;
    evi_text_add(text, "builtin");
    for (int i = 0; evi_tuning_describe(target, i, &number); i++)
        evi_text_printf(text, " %s=%d", number.name, number.value);
}

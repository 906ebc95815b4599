#include "graph/tape.h"

#include "codegen/arguments.h"

static evi_tape_ref add(evi_tape *tape, evi_tape_entry entry)
{
    entry.argument = -1;
    if (evi_vector_push(&tape->entries, entry))
        return (evi_tape_ref)tape->entries.count;
    tape->unusable = true;
    return 0;
}

evi_tape_ref evi_tape_bound(evi_tape *tape, const evcl_array *scalar, const evi_number *value)
{
    return tape ? add(tape, (evi_tape_entry){.planned = *value, .bound = scalar}) : 0;
}

evi_tape_ref evi_tape_apply(evi_tape *tape, evi_op op, const evi_tape_ref refs[2],
                            const evi_number *const operands[2], const evi_number *result)
{
    if (!tape || !(refs[0] || refs[1]))
        return 0;
    evi_tape_entry entry = {.planned = *result, .op = op};
    for (int i = 0; i < 2; i++)
        entry.operands[i] = refs[i] ? refs[i] : add(tape, (evi_tape_entry){.planned = *operands[i]});
    return add(tape, entry);
}

void evi_tape_pin(evi_tape *tape, evi_tape_ref ref)
{
    if (tape && ref)
        tape->entries.items[ref - 1].pinned = true;
}

static bool is_same(const evi_number *a, const evi_number *b)
{
    const evcl_array x = evi_number_to_scalar(a), y = evi_number_to_scalar(b);
    return a->kind == b->kind && (evi_kind_is_inexact(a->kind) || a->integer == b->integer) &&
           memcmp(x.private_.payload, y.private_.payload, sizeof x.private_.payload) == 0;
}

/* Equal for integers that fit the same dtypes and miss the others on the same side. */
static int width_class(evi_wide_integer value)
{
    static const int limits[] = {7, 8, 15, 16, 31, 32, 63, 64};
    evi_wide_integer magnitude = value < 0 ? ~value : value;
    int passed = 0;
    while (passed < (int)EVI_COUNT(limits) && magnitude >> limits[passed])
        passed++;
    return value < 0 ? -1 - passed : passed;
}

/* Promotion and its checks see no more of a number than this. */
static bool is_alike(const evi_number *a, const evi_number *b)
{
    return a->kind == b->kind &&
           (a->kind != EVI_KIND_SIGNED || width_class(a->integer) == width_class(b->integer));
}

bool evi_tape_evaluate(const evi_tape *tape, const evcl_array *const *arguments, evi_number *values)
{
    evi_error error;
    evi_error_init(&error, NULL);
    for (size_t i = 0; i < tape->entries.count; i++) {
        const evi_tape_entry *entry = &tape->entries.items[i];
        if (!entry->operands[0])
            values[i] =
                entry->argument < 0 ? entry->planned : evi_number_from_scalar(arguments[entry->argument]);
        else if (!evi_number_apply(entry->op, &values[entry->operands[0] - 1],
                                   &values[entry->operands[1] - 1], &values[i], &error))
            return false;
        if (!(entry->pinned ? is_same : is_alike)(&values[i], &entry->planned))
            return false;
    }
    return true;
}

void evi_tape_patch(const evi_tape *tape, const evi_number *values, uint64_t *words)
{
    for (size_t i = 0; i < tape->uses.count; i++) {
        const evi_variable_use *use = &tape->uses.items[i];
        const evcl_array scalar = evi_number_to_scalar(&values[use->id]);
        words[use->word] = evi_argument_scalar(&scalar, use->dtype, use->part);
    }
}

void evi_tape_release(evi_tape *tape)
{
    evi_vector_free(&tape->entries);
    evi_vector_free(&tape->uses);
    *tape = (evi_tape){0};
}

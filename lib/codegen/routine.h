/* The structure of a hand-written kernel that is no loop over elements, such as a pass of a sort. Its file
 * under clsrc/ reads:
 *
 *     KERNEL void evcl_kernel(PARAMETERS)
 *     {
 *         BEGIN_ROUTINE
 *         ...
 *
 * after which each array is a pointer to its first element, and each number a const long, under its name.
 * GROUP is the work-group's size and GROUP_ID its index. A replay may move an array to any offset, so the
 * kernel can only rely on alignment that it checks itself. */
#ifndef EVI_ROUTINE_FORM_H
#define EVI_ROUTINE_FORM_H

#include "codegen/recipe.h"
#include "layout/loop.h"

typedef enum evi_part_kind {
    EVI_PART_FILE,
    EVI_PART_CONSTANT, /* #define name value */
    EVI_PART_DTYPE,    /* the type name_t, and name(f) for the library's function f of it */
    EVI_PART_TEMPLATE,
    EVI_PART_INPUT,
    EVI_PART_OUTPUT,
    EVI_PART_NUMBER
} evi_part_kind;

/* No padding: the parts are the cache key. Names are string literals, and count by their address. */
typedef struct evi_part {
    uint16_t kind, dtype;
    int32_t value; /* of a constant; the lanes of a dtype or a template */
    const char *name;
} evi_part;

enum {
    EVI_MAX_PARTS = 80
};

typedef struct evi_routine_form {
    uint8_t marker; /* tells the key from an evi_kernel's, which starts with a skeleton */
    uint8_t part_count;
    uint8_t with_math;
    uint8_t sm_90a_groups; /* as in evi_recipe */
    int32_t group_size;
    const char *file;
    evi_part parts[EVI_MAX_PARTS];
} evi_routine_form;

/* Its words are the number of work-groups, and then each array's offset and each number, in order. */
evi_recipe evi_routine_recipe(evi_routine_form *form);

#endif

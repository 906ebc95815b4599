/* What the program cache needs to find a kernel, or else to build it. */
#ifndef EVI_RECIPE_H
#define EVI_RECIPE_H

#include "base/text.h"
#include "codegen/target.h"

#define EVI_KERNEL_NAME "evcl_kernel"

/* A source that has this file gets the width of the sub-groups; see runtime/compile/sub_groups.h. */
#define EVI_SUB_GROUP_FILE "group/sub_group.cl"

/* The kernel takes its buffers, and then one struct of 64-bit words. It must touch no memory if the first
 * word is 0 and the others are 1. */
typedef struct evi_recipe {
    const void *key;
    size_t key_length;
    void (*emit)(evi_text *source, const evi_target *target, const void *subject);
    const void *subject;
    int buffer_count;
    size_t word_count, group_size;
    int sm_90a_groups; /* if not 0, it is built as runtime/compile/sm_90a.h says */
} evi_recipe;

#endif

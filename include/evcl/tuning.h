/* The numbers that fit kernels to a device. `evcl tune` finds and stores them through these functions.
 *
 * A context starts from the built-in numbers of its family of devices, takes those that are stored for its
 * device and driver, and then those of params.tuning. They change the speed and the order of a float sum, and
 * nothing else. On a failure, evcl_message(NULL) has the cause. */
#ifndef EVCL_TUNING_H
#define EVCL_TUNING_H

#include <evcl/context.h>

/* Set `size` before asking. */
typedef struct evcl_tuning_number {
    size_t size;
    const char *name; /* static */
    int value, builtin;
    int lowest, highest; /* the values allowed are `lowest` times a power of two */
} evcl_tuning_number;

/* Counts the numbers that apply to the context's device and schedule. */
EVCL_API evcl_status evcl_tuning_count(const evcl_context *ctx, int *count);

/* Describes number `index`, counted from 0. */
EVCL_API evcl_status evcl_tuning_describe(const evcl_context *ctx, int index, evcl_tuning_number *number);

/* Stores the context's numbers in the folder of the kernel cache, for all later contexts on such a device
 * with this driver. Without such a folder it is EVCL_ERROR_IO. */
EVCL_API evcl_status evcl_tuning_store(const evcl_context *ctx);

#endif

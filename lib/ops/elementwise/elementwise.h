#ifndef EVI_ELEMENTWISE_H
#define EVI_ELEMENTWISE_H

#include "ops/operation.h"

/* The descriptor of each builtin, by its evi_op. */
extern const evi_operation *const evi_elementwise_operations[];

bool evi_is_elementwise(const evi_operation *operation);

#endif

/* Arrays of one value, or of none yet. */
#include <evcl/creation.h>

#include "launch/copy.h"

/* The shape is `shape`, or if that is NULL, that of `like`. A NULL value leaves the elements unset. */
static evcl_event create(const char *name, evcl_queue *q, evcl_array *out, evcl_dtype dtype,
                         const evcl_shape *shape, const evcl_array *like, const evcl_array *value,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand operand;
    if (evi_call_begin(&call, name, q, out, wait_for) &&
        (shape || evi_call_check_array(&call, "like", like)) &&
        (!value || evi_call_input(&call, "value", value, &operand))) {
        const evcl_shape result = shape ? *shape : evi_array_shape(like);
        dtype = evi_creation_dtype(&call, dtype, shape ? value : like);
        if (value)
            evi_produce(&call, dtype, &result, "value", &operand);
        else
            evi_call_output(&call, dtype, &result, &operand);
    }
    return evi_call_end(&call);
}

/* As weak floats, these give the default float, and convert to anything. */
#define ZERO ((const evcl_array[]){evcl_float(0)})
#define ONE ((const evcl_array[]){evcl_float(1)})

evcl_event evcl_empty(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                      const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, &shape, NULL, NULL, wait_for);
}

evcl_event evcl_zeros(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                      const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, &shape, NULL, ZERO, wait_for);
}

evcl_event evcl_ones(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                     const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, &shape, NULL, ONE, wait_for);
}

evcl_event evcl_full(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape, evcl_array value,
                     const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, &shape, NULL, &value, wait_for);
}

evcl_event evcl_empty_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                           const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, NULL, &like, NULL, wait_for);
}

evcl_event evcl_zeros_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                           const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, NULL, &like, ZERO, wait_for);
}

evcl_event evcl_ones_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                          const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, NULL, &like, ONE, wait_for);
}

evcl_event evcl_full_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like, evcl_array value,
                          const evcl_wait_list *wait_for)
{
    return create(__func__, q, out, dtype, NULL, &like, &value, wait_for);
}

/* The arguments of a user's kernel. */
#ifndef EVCL_ARGUMENTS_H
#define EVCL_ARGUMENTS_H

#include <evcl/array.h>

/* Arrays and scalars, in the order that the kernel declares them: EVCL_ARGS(evcl_float(2), x, z). NULL is an
 * empty list. It is not needed after the call. */
typedef struct evcl_arguments {
    size_t count;
    const evcl_array *values;
} evcl_arguments;

/* A written argument of a snippet that the call allocates if *array is zeroed: EVCL_ARGS(x, evcl_output(&z)).
 * If it is not, this is just *array. */
EVCL_API evcl_array evcl_output(evcl_array *array);

#ifdef __cplusplus
#include <initializer_list>
namespace evcl_detail
{
inline evcl_arguments arguments(std::initializer_list<evcl_array> values)
{
    return evcl_arguments{values.size(), values.begin()};
}
} // namespace evcl_detail
#define EVCL_ARGS(...) (evcl_detail::address(evcl_detail::arguments({__VA_ARGS__})))
#else
#define EVCL_ARGS(...) \
    (&(const evcl_arguments){EVCL_COUNT_OF(evcl_array, __VA_ARGS__), (const evcl_array[]){__VA_ARGS__}})
#endif

#endif

/* The fastest ways that we know to move each job's bytes, written by hand and sharing nothing with the
 * generator. They do the least arithmetic that keeps the loads alive, assume aligned data of a round size, and
 * leave reductions unfinished. `n` counts elements. */

#define KERNEL(name) kernel void name(global float *z, global const float *x, global const float *y, ulong n)

#ifdef CPU

#define X(i) ((global const float16 *)x)[i]
#define Y(i) ((global const float16 *)y)[i]

/* One contiguous share of the first n / ways elements for each work-item. */
#define SHARE(ways)                                                               \
    size_t share = n / 16 / ways / get_global_size(0), way = n / 16 / ways;       \
    for (size_t i = get_global_id(0) * share, end = i + share; i < end; i++)

#if defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define STREAM(value, at) __builtin_nontemporal_store(value, at)
#endif
#endif
#ifndef STREAM
#define STREAM(value, at) (*(at) = (value))
#endif

/* Variant 0 stores through the caches, variant 1 past them, and variant 2 also works in two places at once. */
#define MAP(name, type, value)                                          \
    INLINE_VALUE(name, type, value)                                     \
    KERNEL(name##0)                                                     \
    {                                                                   \
        SHARE(1)((global type *)z)[i] = name(x, y, i);                  \
    }                                                                   \
    KERNEL(name##1)                                                     \
    {                                                                   \
        SHARE(1) STREAM(name(x, y, i), (global type *)z + i);           \
    }                                                                   \
    KERNEL(name##2)                                                     \
    {                                                                   \
        SHARE(2)                                                        \
        {                                                               \
            STREAM(name(x, y, i), (global type *)z + i);                \
            STREAM(name(x, y, i + way), (global type *)z + i + way);    \
        }                                                               \
    }

/* The variants read in 1, 2 and 4 places at once. */
#define SUM_VARIANT(name, variant, ways)                     \
    KERNEL(name##variant)                                    \
    {                                                        \
        float16 totals[ways] = {0};                          \
        SHARE(ways)                                          \
        _Pragma("unroll") for (int k = 0; k < ways; k++)     \
            totals[k] += name(x, y, i + k * way);            \
        for (int k = 1; k < ways; k++)                       \
            totals[0] += totals[k];                          \
        ((global float16 *)z)[get_global_id(0)] = totals[0]; \
    }
#define SUM(name, value) \
    INLINE_VALUE(name, float16, value) SUM_VARIANT(name, 0, 1) SUM_VARIANT(name, 1, 2) SUM_VARIANT(name, 2, 4)

#define VECTOR(scalar) scalar##16
#define AS_UINTS as_uint16
#define CONVERT(scalar, value) convert_##scalar##16(value)

#else

#define X(i) ((global const float4 *)x)[i]
#define Y(i) ((global const float4 *)y)[i]

/* The variants give each work-item 1, 2 and 4 vectors. */
#define MAP_VARIANT(name, type, variant, vectors)                                              \
    KERNEL(name##variant)                                                                      \
    {                                                                                          \
        uint first = get_group_id(0) * get_local_size(0) * vectors + get_local_id(0);          \
        type values[vectors];                                                                  \
        _Pragma("unroll") for (int k = 0; k < vectors; k++)                                    \
            values[k] = name(x, y, first + k * get_local_size(0));                             \
        _Pragma("unroll") for (int k = 0; k < vectors; k++)                                    \
            ((global type *)z)[first + k * get_local_size(0)] = values[k];                     \
    }
#define MAP(name, type, value) \
    INLINE_VALUE(name, type, value) MAP_VARIANT(name, type, 0, 1) MAP_VARIANT(name, type, 1, 2) MAP_VARIANT(name, type, 2, 4)

/* The variants differ only in the number of work-groups that they are launched with. */
#define SUM_VARIANT(name, variant)                                                              \
    KERNEL(name##variant)                                                                       \
    {                                                                                           \
        local float totals[256];                                                                \
        uint id = get_local_id(0);                                                              \
        float4 total = 0;                                                                       \
        _Pragma("unroll 4") for (uint i = get_global_id(0); i < (uint)(n / 4); i += get_global_size(0)) \
            total += name(x, y, i);                                                             \
        totals[id] = total.x + total.y + total.z + total.w;                                     \
        for (uint distance = get_local_size(0) / 2; distance; distance /= 2) {                  \
            barrier(CLK_LOCAL_MEM_FENCE);                                                       \
            if (id < distance)                                                                  \
                totals[id] += totals[id + distance];                                            \
        }                                                                                       \
        if (id == 0)                                                                            \
            z[get_group_id(0)] = totals[0];                                                     \
    }
#define SUM(name, value) INLINE_VALUE(name, float4, value) SUM_VARIANT(name, 0) SUM_VARIANT(name, 1) SUM_VARIANT(name, 2)

#define VECTOR(scalar) scalar##4
#define AS_UINTS as_uint4
#define CONVERT(scalar, value) convert_##scalar##4(value)

#endif

#define INLINE_VALUE(name, type, value)                                                                        \
    static inline __attribute__((always_inline)) type name(global const float *x, global const float *y, size_t i) \
    {                                                                                                          \
        return value;                                                                                          \
    }

/* For the cost of a launch: it has as many arguments, of the same sizes, as evcl's add. */
typedef struct {
    long words[14];
} arguments_t;

kernel void small_add(global const float *x, global const float *y, global float *z, arguments_t arguments)
{
    for (long i = get_global_id(0); i < arguments.words[0]; i += get_global_size(0))
        z[i] = x[i] + y[i];
}

MAP(write_, VECTOR(float), (VECTOR(float))1)
MAP(read_write_, VECTOR(float), X(i))
MAP(read2_write_, VECTOR(float), X(i) + Y(i))
MAP(narrow_, VECTOR(ushort), CONVERT(ushort, AS_UINTS(X(i)) >> 16))
MAP(widen_, VECTOR(uint), CONVERT(uint, ((global const VECTOR(uchar) *)x)[i]))
SUM(read_, X(i))
SUM(read2_, X(i) * Y(i))

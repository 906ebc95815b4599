/* Starts every kernel.
 *
 * The other files under item/ are templates. The generator pastes one once for each dtype and width that a
 * kernel uses, after defining:
 *
 *     NAME      the dtype, such as float32          LANES   the width, 1 to 16
 *     SCALAR    the C type computed in              SUFFIX  the width again, or nothing for 1
 *     STORED    the C type in memory                BITS    the size of SCALAR
 *     SIGNED    the signed integer of that size     UNSIGNED  the unsigned one
 *     PART      for a complex dtype, that of its parts
 *     IS_BOOL, IS_FLOAT, IS_COMPLEX  0 or 1
 *     IS_HALF   1 for float16 and bfloat16        IS_BFLOAT  1 for the latter
 *
 * So FN(add) becomes add_float32x8, over the type float32x8. Width 1 always comes first, and wider instances
 * may call it. Comparisons give 1 on scalars but -1 on vectors, so their results are only ever used as
 * conditions or through TO_BOOL(). */

/* a * b + c must round twice, as it does in NumPy. */
#pragma OPENCL FP_CONTRACT OFF

#ifdef EVCL_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* The uint that starts `first` bytes into two neighbouring ones. */
#define BYTES_FROM(low, high, first) (uint)(((ulong)(high) << 32 | (low)) >> 8 * (first))

#define KERNEL __attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel

/* For a struct of vectors. AMD's compiler would keep the padding in memory, and copy it. */
#ifdef __AMDGCN__
#define UNPADDED __attribute__((packed, aligned(4)))
#else
#define UNPADDED
#endif

/* Goes before a KERNEL that would spill on Intel's GPUs. */
#if defined(EVCL_REGISTERS_ON_REQUEST)
#define ROOMY __attribute__((annotate("num-thread-per-eu 4")))
#elif defined(EVCL_FEW_REGISTERS) && defined(cl_intel_required_subgroup_size)
#define ROOMY __attribute__((intel_reqd_sub_group_size(8)))
#else
#define ROOMY
#endif

/* As lib/runtime/submit/launch.c lays them out. Drivers limit each dimension, so a large launch has a second. */
#ifdef EVCL_GROUPS_IN_DEPTH
#define GROUP_ID ((count_t)get_group_id(2))
#else
#define GROUP_ID ((count_t)get_group_id(0) + (count_t)get_group_id(1) * (count_t)get_num_groups(0))
#endif

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define TYPE_OF(dtype, lanes) PASTE(dtype, PASTE(x, lanes))

#define T TYPE_OF(NAME, LANES)
#define T1 TYPE_OF(NAME, 1)
#define INSTANCE(prefix) PASTE(prefix, T)
#define INSTANCE_1(prefix) PASTE(prefix, T1)
#define FN(name) INSTANCE(name##_)
#define FN1(name) INSTANCE_1(name##_)

#define VECTOR(scalar) PASTE(scalar, SUFFIX)
#define BOOLS VECTOR(uchar)
#define INTS VECTOR(SIGNED)
#define UINTS VECTOR(UNSIGNED)
#define AS(type, value) PASTE(as_, type)(value)

/* PoCL builds convert_*, vload* and vstore* out of single elements, and does not always get them together
 * again. Clang's own forms stay whole. */
#ifdef EVCL_CLANG_VECTORS
#define CONVERT_VECTOR(type, value) __builtin_convertvector(value, type)
#else
#define CONVERT_VECTOR(type, value) PASTE(convert_, type)(value)
#endif
#define CONVERT_1(type, value) ((type)(value))
#define CONVERT_2 CONVERT_VECTOR
#define CONVERT_4 CONVERT_VECTOR
#define CONVERT_8 CONVERT_VECTOR
#define CONVERT_16 CONVERT_VECTOR
#define CONVERT(type, value) PASTE(CONVERT_, LANES)(type, value)

/* Has a CPU fetch the cache line `bytes` past `at`, which may lie anywhere. FAR stops at the second level, where lines
 * that are a power of two apart do not push each other out so soon. */
#define LINE_BYTES 64
#ifdef EVCL_CLANG_VECTORS
#define ASK_NEAR(at, bytes) __builtin_prefetch((const void *)((size_t)(at) + (bytes)))
#define ASK_FAR(at, bytes) __builtin_prefetch((const void *)((size_t)(at) + (bytes)), 0, 2)
#else
#define ASK_NEAR(at, bytes)
#define ASK_FAR(at, bytes)
#endif

#define TO_BOOL(condition) (CONVERT(BOOLS, condition) & (BOOLS)1)

/* Whether a condition holds in every lane. */
#define EVERY_1(condition) (condition)
#define EVERY_2(condition) all(condition)
#define EVERY_4(condition) EVERY_2((condition).lo & (condition).hi)
#define EVERY_8(condition) EVERY_4((condition).lo & (condition).hi)
#define EVERY_16(condition) EVERY_8((condition).lo & (condition).hi)
#define EVERY(condition) PASTE(EVERY_, LANES)(condition)

/* Define `function` as `scalar_function` on each lane. */
#define LANEWISE_1_AS(function, scalar_function)                    \
    static T function(T x)                               \
    {                                                    \
        T result = x;                                    \
        for (int k = 0; k < LANES; k++)                  \
            result = FN(with_lane)(result, k, scalar_function(FN(lane)(x, k))); \
        return result;                                   \
    }
#define LANEWISE_2_AS(function, scalar_function)                    \
    static T function(T x, T y)                          \
    {                                                    \
        T result = x;                                    \
        for (int k = 0; k < LANES; k++)                  \
            result = FN(with_lane)(result, k, scalar_function(FN(lane)(x, k), FN(lane)(y, k))); \
        return result;                                   \
    }
#define LANEWISE_1(name) LANEWISE_1_AS(INSTANCE(name##_), INSTANCE_1(name##_))
#define LANEWISE_2(name) LANEWISE_2_AS(INSTANCE(name##_), INSTANCE_1(name##_))

/* The bits of the float32, or of each of a vector's, that is the nearest bfloat16 to `x`, in their upper half. */
#define NEAREST_BFLOAT(x, bits) ((x) != (x) ? (bits) | 0x400000U : (bits) + 0x7fffU + ((bits) >> 16 & 1U))

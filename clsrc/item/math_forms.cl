/* Template: the macros that the math of floats is written with. It comes before each such template.
 *
 * Drivers define names such as sin as macros. The macros here therefore take them only to paste or to call
 * them, and never hand them on to another macro. */

#undef LIBRARY_1
#undef LIBRARY_2
#undef LONG_FUNCTION
#undef NUMBER

/* A literal with all the digits of a double, which a device without doubles must not see as one. */
#if BITS == 32
#define NUMBER(digits) ((T)digits##f)
#else
#define NUMBER(digits) ((T)digits)
#endif

/* On PoCL a huge, infinite or NaN lane can corrupt its neighbours: sin(1.2e-4) beside 1e7 gives 0.0156. So
 * can a zero or subnormal base of pow. A CPU therefore takes the vector form only if every lane is below `limit`, and
 * none of x below `least`. Otherwise it goes lane by lane. */
#if LANES > 1 && defined(EVCL_GUARD_VECTOR_MATH)
#define LONG_FUNCTION static __attribute__((noinline)) /* a copy for each call takes long to compile */
#define LIBRARY_1(ours, builtin, limit)                                            \
    LANEWISE_1_AS(INSTANCE(each_##ours##_), INSTANCE_1(ours##_))                   \
    LONG_FUNCTION T INSTANCE(ours##_)(T x)                                         \
    {                                                                              \
        INTS tame = FN(abs)(x) < (T)(limit);                                       \
        return EVERY(tame) ? builtin(x) : INSTANCE(each_##ours##_)(x);             \
    }
#define LIBRARY_2(ours, builtin, least, limit)                                     \
    LANEWISE_2_AS(INSTANCE(each_##ours##_), INSTANCE_1(ours##_))                   \
    LONG_FUNCTION T INSTANCE(ours##_)(T x, T y)                                    \
    {                                                                              \
        INTS tame = FN(abs)(x) < (T)(limit) && FN(abs)(y) < (T)(limit);            \
        tame = tame && FN(abs)(x) >= (T)(least);                                   \
        return EVERY(tame) ? builtin(x, y) : INSTANCE(each_##ours##_)(x, y);       \
    }
#else
#define LONG_FUNCTION static
#define LIBRARY_1(ours, builtin, limit) \
    INLINE T INSTANCE(ours##_)(T x)     \
    {                                   \
        return builtin(x);              \
    }
#define LIBRARY_2(ours, builtin, least, limit) \
    INLINE T INSTANCE(ours##_)(T x, T y)       \
    {                                          \
        return builtin(x, y);                  \
    }
#endif

#define SMALL_ANGLE 100
#define MODERATE 1e18f

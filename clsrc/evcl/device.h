/* The device library of evcl, in OpenCL C 1.2: complex numbers, strided indexing and work-group functions.
 *
 * A kernel gets it by #include <evcl/device.h>. evcl supplies the declarations below and their definitions from
 * its own copy, ahead of the kernel's text, so this file is only for reading. It needs no include folder. */
#ifndef EVCL_DEVICE_H
#define EVCL_DEVICE_H

/* EVCL_HAS_FLOAT64 is 1 or 0. With 0, nothing here exists for double. */

#define EVCL_FUNCTION static inline __attribute__((always_inline))
#define EVCL_OVERLOADED EVCL_FUNCTION __attribute__((overloadable))

/* ---- Complex numbers ----
 *
 * The elements of complex64 and complex128 arrays. The parts are .real and .imag, or .x and .y. Each cfloat_
 * function has a cdouble_ twin. They are the code of evcl's own operations, with NumPy's branch cuts and
 * special values. */

typedef union __attribute__((aligned(8))) {
    struct { float real, imag; };
    struct { float x, y; };
} cfloat_t;

#if EVCL_HAS_FLOAT64
typedef union __attribute__((aligned(16))) {
    struct { double real, imag; };
    struct { double x, y; };
} cdouble_t;
#endif

EVCL_FUNCTION cfloat_t cfloat_new(float real, float imag);
EVCL_FUNCTION cfloat_t cfloat_fromreal(float real);

/* From a complex number of either precision. */
#define cfloat_cast(z) cfloat_new((z).real, (z).imag)
#define cdouble_cast(z) cdouble_new((z).real, (z).imag)

EVCL_FUNCTION float cfloat_real(cfloat_t z);
EVCL_FUNCTION float cfloat_imag(cfloat_t z);
EVCL_FUNCTION float cfloat_abs(cfloat_t z);
EVCL_FUNCTION float cfloat_abs_squared(cfloat_t z);
EVCL_FUNCTION float cfloat_arg(cfloat_t z);

EVCL_FUNCTION cfloat_t cfloat_neg(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_conj(cfloat_t z);

EVCL_FUNCTION cfloat_t cfloat_add(cfloat_t z, cfloat_t w);
EVCL_FUNCTION cfloat_t cfloat_sub(cfloat_t z, cfloat_t w);
EVCL_FUNCTION cfloat_t cfloat_mul(cfloat_t z, cfloat_t w);
EVCL_FUNCTION cfloat_t cfloat_divide(cfloat_t z, cfloat_t w);
EVCL_FUNCTION cfloat_t cfloat_pow(cfloat_t z, cfloat_t w);
EVCL_FUNCTION cfloat_t cfloat_fma(cfloat_t z, cfloat_t w, cfloat_t addend); /* z * w + addend */

/* An r in the name stands on the side of a real operand. */
EVCL_FUNCTION cfloat_t cfloat_addr(cfloat_t z, float r);
EVCL_FUNCTION cfloat_t cfloat_subr(cfloat_t z, float r);
EVCL_FUNCTION cfloat_t cfloat_mulr(cfloat_t z, float r);
EVCL_FUNCTION cfloat_t cfloat_divider(cfloat_t z, float r);
EVCL_FUNCTION cfloat_t cfloat_powr(cfloat_t z, float r);
EVCL_FUNCTION cfloat_t cfloat_radd(float r, cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_rsub(float r, cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_rmul(float r, cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_rdivide(float r, cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_rpow(float r, cfloat_t z);

EVCL_FUNCTION cfloat_t cfloat_sqrt(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_exp(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_expm1(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_log(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_log1p(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_log2(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_log10(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_sin(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_cos(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_tan(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_sinh(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_cosh(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_tanh(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_asin(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_acos(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_atan(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_asinh(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_acosh(cfloat_t z);
EVCL_FUNCTION cfloat_t cfloat_atanh(cfloat_t z);

/* ---- Strided indexing ----
 *
 * A raw kernel gets a view as a pointer to its first element. A parameter of type evcl_layout, which the host
 * fills with evcl_layout_of(view), says where the others are: x[evcl_offset(layout, i)]. Offsets and strides
 * count elements, and can be negative. Nothing checks an index. */

#define EVCL_MAX_DIMS 16

typedef struct {
    long ndim;
    long size; /* the number of elements */
    long shape[EVCL_MAX_DIMS];
    long strides[EVCL_MAX_DIMS];
} evcl_layout;

/* Of the element that comes at `position` in C order. It takes a division for each axis but the first. */
EVCL_FUNCTION long evcl_offset(evcl_layout layout, long position);

/* Of the element with these indices on the first axes, and 0 on any others. */
EVCL_FUNCTION long evcl_offset_1d(evcl_layout layout, long i);
EVCL_FUNCTION long evcl_offset_2d(evcl_layout layout, long i, long j);
EVCL_FUNCTION long evcl_offset_3d(evcl_layout layout, long i, long j, long k);

/* ---- Work-group functions ----
 *
 * For raw kernels, with work-groups of any size in 1, 2 or 3 dimensions. */

/* The number of work-items in the group, and this one's place among them. Dimension 0 varies fastest. */
EVCL_FUNCTION uint evcl_group_size(void);
EVCL_FUNCTION uint evcl_group_rank(void);

/* The rest are shown for float, and also exist for int, uint, long, ulong and double.
 *
 * They contain barriers, so every work-item of the group must make the same calls; a work-item without a value
 * passes a neutral one. They may be called in loops. `scratch` has one element for each work-item. It must not
 * be in other use at the call, and is free again on return.
 *
 * Integers wrap, and NaN passes through min and max. The order of combining depends only on the group's size,
 * so results repeat bit for bit. */

/* Every work-item gets the result. */
EVCL_OVERLOADED float evcl_group_sum(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_min(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_max(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_dot(float x, float y, local float *scratch); /* the sum of x * y */

/* The dot product of two vectors of any length n, which the group shares out. All pass the same arguments. It
 * sees what any of the group's work-items wrote before the call. */
EVCL_OVERLOADED float evcl_group_dot_n(global const float *x, global const float *y, long n, local float *scratch);
EVCL_OVERLOADED float evcl_group_dot_n(local const float *x, local const float *y, long n, local float *scratch);

/* Over the work-items up to this one's rank, itself included. */
EVCL_OVERLOADED float evcl_group_inclusive_sum(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_inclusive_min(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_inclusive_max(float x, local float *scratch);

/* Over those before it. Rank 0 gets 0, the type's highest value or its lowest; for floats, an infinity. */
EVCL_OVERLOADED float evcl_group_exclusive_sum(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_exclusive_min(float x, local float *scratch);
EVCL_OVERLOADED float evcl_group_exclusive_max(float x, local float *scratch);

#endif

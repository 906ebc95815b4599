/* Template: the complex functions of device.h, over those of item/.
 *
 * Drivers define names such as sin as macros, so the macros here only ever paste them. */

#if BITS == 32
#define C cfloat_t
#define PREFIX cfloat
#else
#define C cdouble_t
#define PREFIX cdouble
#endif
#define PUBLIC(name) PASTE(PREFIX, _##name)
#define INWARD(z) FN(complex)((z).real, (z).imag)

EVCL_FUNCTION C PUBLIC(new)(SCALAR real, SCALAR imag)
{
    C z;
    z.real = real;
    z.imag = imag;
    return z;
}

INLINE C FN(outward)(T z)
{
    return PUBLIC(new)(z.re, z.im);
}

#define DEFINE(type, function, parameters, value) \
    EVCL_FUNCTION type function parameters        \
    {                                             \
        return value;                             \
    }
#define UNARY(name, ours) DEFINE(C, PASTE(PREFIX, _##name), (C z), FN(outward)(INSTANCE(ours##_)(INWARD(z))))
#define BINARY(name, ours) \
    DEFINE(C, PASTE(PREFIX, _##name), (C z, C w), FN(outward)(INSTANCE(ours##_)(INWARD(z), INWARD(w))))

UNARY(neg, negative)
UNARY(conj, conj)
UNARY(sqrt, sqrt)
UNARY(exp, exp)
UNARY(expm1, expm1)
UNARY(log, log)
UNARY(log1p, log1p)
UNARY(log2, log2)
UNARY(log10, log10)
UNARY(sin, sin)
UNARY(cos, cos)
UNARY(tan, tan)
UNARY(sinh, sinh)
UNARY(cosh, cosh)
UNARY(tanh, tanh)
UNARY(asin, asin)
UNARY(acos, acos)
UNARY(atan, atan)
UNARY(asinh, asinh)
UNARY(acosh, acosh)
UNARY(atanh, atanh)
BINARY(add, add)
BINARY(sub, subtract)
BINARY(mul, multiply)
BINARY(divide, divide)
BINARY(pow, pow)

DEFINE(SCALAR, PUBLIC(real), (C z), z.real)
DEFINE(SCALAR, PUBLIC(imag), (C z), z.imag)
DEFINE(SCALAR, PUBLIC(abs), (C z), FN(abs)(INWARD(z)))
DEFINE(SCALAR, PUBLIC(abs_squared), (C z), z.real * z.real + z.imag * z.imag)
DEFINE(SCALAR, PUBLIC(arg), (C z), atan2(z.imag, z.real))
DEFINE(C, PUBLIC(fromreal), (SCALAR r), PUBLIC(new)(r, 0))
DEFINE(C, PUBLIC(fma), (C z, C w, C addend), PUBLIC(add)(PUBLIC(mul)(z, w), addend))

DEFINE(C, PUBLIC(addr), (C z, SCALAR r), PUBLIC(new)(z.real + r, z.imag))
DEFINE(C, PUBLIC(subr), (C z, SCALAR r), PUBLIC(new)(z.real - r, z.imag))
DEFINE(C, PUBLIC(mulr), (C z, SCALAR r), PUBLIC(new)(z.real * r, z.imag * r))
DEFINE(C, PUBLIC(divider), (C z, SCALAR r), PUBLIC(new)(z.real / r, z.imag / r))
DEFINE(C, PUBLIC(powr), (C z, SCALAR r), PUBLIC(pow)(z, PUBLIC(fromreal)(r)))
DEFINE(C, PUBLIC(radd), (SCALAR r, C z), PUBLIC(addr)(z, r))
DEFINE(C, PUBLIC(rsub), (SCALAR r, C z), PUBLIC(new)(r - z.real, -z.imag))
DEFINE(C, PUBLIC(rmul), (SCALAR r, C z), PUBLIC(mulr)(z, r))
DEFINE(C, PUBLIC(rdivide), (SCALAR r, C z), PUBLIC(divide)(PUBLIC(fromreal)(r), z))
DEFINE(C, PUBLIC(rpow), (SCALAR r, C z), PUBLIC(pow)(PUBLIC(fromreal)(r), z))

#undef C
#undef PREFIX

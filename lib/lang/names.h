/* The names that programs know without being told, and the errors for those that they do not. */
#ifndef EVI_NAMES_H
#define EVI_NAMES_H

#include "lang/machine.h"

enum {
    EVI_PATH_BYTES = 128 /* of a dotted name; a longer one is cut short, and so is unknown */
};

#define EVI_ARRAY_ATTRIBUTES "T|mT|real|imag|shape|ndim|size|dtype|itemsize|nbytes|flat|device|strides"

/* Each is the method of that name, of a generator that the program need not make. */
#define EVI_GLOBAL_DRAWS                                                                                     \
    "random.beta|random.binomial|random.chisquare|random.choice|random.dirichlet|random.exponential|random." \
    "f|random.gamma|random.geometric|random.gumbel|random.laplace|random.logistic|random.lognormal|random."  \
    "multinomial|random.multivariate_normal|random.negative_binomial|random.normal|random.pareto|random."    \
    "permutation|random.poisson|random.power|random.rand|random.randint|random.randn|random.random|random."  \
    "random_sample|random.rayleigh|random.shuffle|random.standard_cauchy|random.standard_exponential|"       \
    "random.standard_gamma|random.standard_normal|random.standard_t|random.triangular|random.uniform|"       \
    "random.wald|random.weibull"

/* Of a function that only the library may call. */
static inline bool evi_is_private(const char *name)
{
    return name[0] == '_' && name[1] != '_';
}

/* generators.c */

evi_value *evi_global_stream(evi_machine *m);

/* names.c */

/* Those of the next function, split by '|'; NULL after the last. Start with a position of 0. */
const char *evi_names_of_function(size_t *position);

/* Of constants and types, in the same form. The dtypes' own names are not among them. */
extern const char evi_other_names[];

/* The path without "numpy." or "scipy.". */
const char *evi_listed_name(const char *path);

/* These two give NULL without an error if there is none. A method's `self` is its array. */
evi_value *evi_find_function(evi_machine *m, const char *dotted, const char *shown, evi_value *self);
evi_value *evi_find_builtin(evi_machine *m, const char *name);

evi_value *evi_module_member(evi_machine *m, const evi_value *module, const char *name);
evi_value *evi_import(evi_machine *m, const char *path);

evi_value *evi_dtype_value(evi_machine *m, evcl_dtype dtype, const char *python_name);

/* dtype_names.c */

#define EVI_DTYPE_ALIASES                                                                                \
    "byte|ubyte|short|ushort|intc|uintc|int_|uint|intp|uintp|long|ulong|longlong|ulonglong|half|single|" \
    "double|"                                                                                            \
    "csingle|cdouble"

/* NumPy's abstract types. Their values have no dtype, only a name. */
#define EVI_DTYPE_CLASSES \
    "generic|number|integer|signedinteger|unsignedinteger|inexact|floating|complexfloating"

/* By a name in Python's or NumPy's namespace, or 0. */
evcl_dtype evi_dtype_named(const char *name, evcl_dtype default_float);

/* By that or a code such as "<f4", or 0. */
evcl_dtype evi_dtype_of_string(const char *text, evcl_dtype default_float);

/* unknown.c */

/* Says that NumPy has the name but evcl does not, or else offers the nearest. `module` is NULL for a bare
 * name, and empty for an attribute of arrays. Returns NULL. */
evi_value *evi_refuse_unknown(evi_machine *m, const char *module, const char *name);

/* left_out.c */

typedef struct evi_left_out {
    const char *reason;
    const char *names; /* split by '|'; a module's name stands for all that is in it */
} evi_left_out;

/* It ends with a zeroed row. */
extern const evi_left_out evi_left_out_names[];

#endif

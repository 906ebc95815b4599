/* NumPy's names that programs do not have. The errors and the manual both come from here. */
#include "lang/names.h"

const evi_left_out evi_left_out_names[] = {
    {"arrays hold no strings", "char|strings|str_|bytes_|character|base_repr|binary_repr"},
    {"arrays hold no dates",
     "datetime64|timedelta64|datetime_as_string|datetime_data|isnat|busday_count|busday_offset|"
     "busdaycalendar|is_busday"},
    {"arrays hold no objects or records",
     "object_|void|rec|recarray|record|flexible|frompyfunc|.getfield|.setfield"},
    {"devices have no floats wider than 64 bits", "longdouble|clongdouble|float128|complex256"},
    {"files are read and written around a program: by the command's NAME=FILE and -o, or by "
     "evcl_load() and evcl_save()",
     "load|loadtxt|genfromtxt|fromfile|fromregex|fromstring|memmap|save|savetxt|savez|savez_compressed"
     "|.tofile|.dump|.dumps"},
    {"a program does not see where its arrays lie in memory",
     "frombuffer|ctypeslib|isfortran|shares_memory|may_share_memory|.base|.ctypes|.data|.flags|"
     ".setflags|.tobytes"},
    {"an array keeps its size; use resize(x, shape)", ".resize"},
    {"there is only one class of arrays; use @ for products, and where() or the nan-functions for "
     "missing values",
     "matrix|asmatrix|bmat|ma"},
    {"polynomials are vectors of coefficients; use polyfit() and polyval()",
     "poly1d|polynomial.Polynomial|polynomial.Chebyshev|polynomial.Legendre|polynomial.Hermite|"
     "polynomial.HermiteE|polynomial.Laguerre|polynomial.chebyshev|polynomial.legendre|"
     "polynomial.hermite|polynomial.hermite_e|polynomial.laguerre"},
    {"there are no iterators over elements; use whole arrays, broadcast_shapes() or ndindex()",
     "nditer|nested_iters|flatiter|broadcast"},
    {"einsum() chooses its order itself", "einsum_path"},
    {"text comes from print(), f-strings and set_printoptions()",
     "array2string|format_float_positional|format_float_scientific|printoptions|get_printoptions"},
    {"nothing warns of a floating-point error, and no exception can be caught",
     "geterr|geterrcall|seterrcall|exceptions|linalg.LinAlgError"},
    {"dtypes have no type codes or classes beyond dtype() and issubdtype()",
     "typename|typecodes|mintypecode|sctypeDict|ScalarType|dtypes"},
    {"it is about NumPy's own installation",
     "__version__|core|f2py|get_include|getbufsize|setbufsize|info|show_config|show_runtime|test|"
     "typing"},
    {"the streams are evcl's own; use random.default_rng()",
     "random.Generator|random.BitGenerator|random.SeedSequence|random.MT19937|random.Philox|"
     "random.PCG64|random.PCG64DXSM|random.SFC64|random.get_state|random.set_state|random.bytes|"
     ".bit_generator|.bytes"},
    {"it is an old spelling of random.random() or random.randint()",
     "random.ranf|random.sample|random.random_integers"},
    {"there is no sampler for this distribution",
     "random.hypergeometric|random.logseries|random.noncentral_chisquare|random.noncentral_f|"
     "random.vonmises|random.zipf|.hypergeometric|.logseries|.noncentral_chisquare|.noncentral_f|"
     ".vonmises|.zipf|.multivariate_hypergeometric"},
    {0},
};

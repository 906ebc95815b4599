/* Gives a snippet's own functions the builtins' float sin, cos, exp, log and tanh, where those are ours. The
 * other types stay the driver's, which may define these names as macros. */

#define EVCL_FORWARD(ours, theirs, type) \
    EVCL_OVERLOADED type ours(type x)    \
    {                                    \
        return theirs(x);                \
    }
#define EVCL_FORWARD_VECTORS(ours, theirs, type) \
    EVCL_FORWARD(ours, theirs, type##2)          \
    EVCL_FORWARD(ours, theirs, type##3)          \
    EVCL_FORWARD(ours, theirs, type##4)          \
    EVCL_FORWARD(ours, theirs, type##8)          \
    EVCL_FORWARD(ours, theirs, type##16)
#if EVCL_HAS_FLOAT64
#define EVCL_FORWARD_DOUBLES(ours, theirs) EVCL_FORWARD(ours, theirs, double) EVCL_FORWARD_VECTORS(ours, theirs, double)
#else
#define EVCL_FORWARD_DOUBLES(ours, theirs)
#endif
#define EVCL_REPLACE(name)                                    \
    EVCL_FORWARD(evcl_snippet_##name, name##_float32x1, float) \
    EVCL_FORWARD_VECTORS(evcl_snippet_##name, name, float)    \
    EVCL_FORWARD_DOUBLES(evcl_snippet_##name, name)

EVCL_REPLACE(sin)
EVCL_REPLACE(cos)
EVCL_REPLACE(exp)
EVCL_REPLACE(log)
EVCL_REPLACE(tanh)

#undef sin
#undef cos
#undef exp
#undef log
#undef tanh
#define sin evcl_snippet_sin
#define cos evcl_snippet_cos
#define exp evcl_snippet_exp
#define log evcl_snippet_log
#define tanh evcl_snippet_tanh

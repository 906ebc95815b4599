#ifndef EVI_FUNCTION_H
#define EVI_FUNCTION_H

#include <stdbool.h>
#include <stdint.h>

/* A user's OpenCL C. It comes last in the source, out of the reach of our macros and names. */
typedef struct evi_user_code {
    const char *prototypes, *definitions;
    bool uses_own_math; /* see clsrc/user/math.cl; its functions then need the math of float32 */
} evi_user_code;

/* A function in OpenCL C that a body can call. It returns nothing. It takes a pointer to a private copy of
 * each value, through which it leaves its results, and global pointers as they are. */
typedef struct evi_function {
    const char *name;
    const char *file;               /* a template under clsrc/ that defines FN(name) */
    const char *include;            /* NULL, or a file with an include guard that the template needs */
    const evi_user_code *user_code; /* or this defines the name itself; a kernel can have one such */
    uint32_t dtypes;   /* a bit for each that it needs the library of, besides those of its arguments */
    int pointee_bytes; /* if not 0, vectors are no wider than for a stream of such elements */
    bool needs_math;
    bool takes_vectors; /* else it is called for each lane that is in range */
    bool heavy;         /* a call takes far longer than moving its elements does */
} evi_function;

#endif

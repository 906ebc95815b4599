/* A user's argument list and pieces of OpenCL C, which any kind of kernel can build its tasks from.
 *
 * The kind says what its parts are, and interns the text. A call then binds the arguments, and applies each
 * part where it wants it: see binding.h. A snippet lives as long as its context, so equal text shares its
 * kernels, and recordings outlive what the application destroys. Everything here needs the context's lock. */
#ifndef EVI_SNIPPET_H
#define EVI_SNIPPET_H

#include "codegen/function.h"
#include "ir/body.h"
#include "runtime/device/context.h"
#include "user/snippets/parameters.h"

/* What a part sees besides its locals. */
typedef enum evi_scope {
    EVI_SCOPE_NOTHING, /* so it can be a field's `neutral`, `follow` or `merge` */
    EVI_SCOPE_SCALARS, /* scalar arguments, and n */
    EVI_SCOPE_ELEMENT  /* all arguments, i and n */
} evi_scope;

/* One kind of part. It must be static. */
typedef struct evi_part_form { /* NOLINT(clang-analyzer-optin.performance.Padding): there are a handful */
    const char *label; /* an identifier: the field of the params, and the file in the compiler's messages */
    evi_scope scope;
    const char *locals; /* values that the kind supplies, such as "accumulator_t a, accumulator_t b" */
    evi_type result;    /* of an expression; 0 for statements, the only parts that write arguments */
} evi_part_form;

enum {
    EVI_MAX_SNIPPET_PARTS = 6,
    EVI_MAX_LOCALS = 6,
    EVI_MAX_SLOTS = EVI_MAX_PARAMETERS + EVI_MAX_LOCALS + 3
};

/* The strings are the caller's, and all but `arguments` may be NULL. */
typedef struct evi_snippet_text {
    const evi_part_form *forms;
    int part_count;
    const char *parts[EVI_MAX_SNIPPET_PARTS];
    const char *arguments, *preamble, *name;
    size_t include_folder_count;
    const char *const *include_folders; /* only used during creation */
    evcl_dtype accumulator, result;     /* by default the first array's, and the accumulator's */
} evi_snippet_text;

typedef enum evi_slot_source {
    EVI_SLOT_ARGUMENT,
    EVI_SLOT_LOCAL,
    EVI_SLOT_I,
    EVI_SLOT_N,
    EVI_SLOT_RESULT
} evi_slot_source;

/* A name that a part uses. */
typedef struct evi_slot {
    const evi_parameter *parameter;
    evi_slot_source source;
    int index;    /* among the arguments, or the locals */
    bool written; /* by this part */
    bool read;    /* false only if it is certainly assigned first */
} evi_slot;

typedef struct evi_snippet_part {
    const evi_part_form *form;
    const char *text; /* NULL if it was omitted */
    bool heavy, uses_macros;
    int slot_count;
    evi_slot slots[EVI_MAX_SLOTS]; /* an expression's result is the last */
    evi_parameter locals[EVI_MAX_LOCALS], result;
} evi_snippet_part;

/* A part for certain dtypes: nodes if it is plain arithmetic, and else a function to call. */
typedef struct evi_part_code {
    struct evi_lowered *lowered;
    evi_function function;
    char name[EVI_NAME_BYTES];
} evi_part_code;

typedef struct evi_instance {
    struct evi_instance *next;
    evi_type_table types;
    evi_text prototypes, definitions;
    evi_user_code code;
    evi_part_code parts[EVI_MAX_SNIPPET_PARTS];
} evi_instance;

typedef struct evi_snippet {
    evi_object object;
    evi_text key;
    evi_snippet_text text; /* whose strings lie in the key */
    bool uses_own_math;
    char operation[EVI_NAME_BYTES + 16]; /* for messages and traces; empty without a name */
    int argument_count;
    evi_parameter arguments[EVI_MAX_PARAMETERS];
    evi_snippet_part parts[EVI_MAX_SNIPPET_PARTS];
    evi_instance *instances;
} evi_snippet;

/* NULL after an error. */
const evi_instance *evi_snippet_instance(evi_snippet *snippet, const evi_type_table *types,
                                         const evi_target *target, evi_error *error);

/* What the application holds. Each kind has a static evi_object_kind with this release function. */
void evi_snippet_kernel_release(evi_context *context, evi_object *object);

/* All of a public create function but its params; it takes the lock itself. NULL after an error. */
void *evi_snippet_kernel_create(evcl_context *ctx, const evi_object_kind *kind, const evi_snippet_text *text,
                                evi_error *error);

/* The snippet behind such a pointer, or NULL. The error's operation becomes the snippet's name, if any. */
evi_snippet *evi_snippet_of(evi_context *context, const void *kernel, const evi_object_kind *kind,
                            evi_error *error);

#endif

/* Expressions: programs in a small subset of Python, over NumPy's names, which run as fused kernels.
 * docs/expressions.md has the language.
 *
 *     evcl_eval(q, "z = x * x + sin(x)", EVCL_NAMES(evcl_bind("z", &z), evcl_let("x", x)), NULL, NULL);
 *
 * A program is one operation: it has one event, and if any statement is refused, nothing changes. The message
 * then has the line and the column. */
#ifndef EVCL_EVAL_H
#define EVCL_EVAL_H

#include <evcl/array.h>
#include <evcl/event.h>
#include <evcl/io.h>

/* Longer or more deeply nested programs are refused. */
#define EVCL_MAX_PROGRAM_BYTES 262144
#define EVCL_MAX_PROGRAM_NESTING 200

/* Make one with evcl_bind() or evcl_let(). A name of the form d['key'] is what a program reads as d['key'] or
 * d["key"]. */
typedef struct evcl_binding {
    const char *name;
    evcl_array *output;
    evcl_array value;
} evcl_binding;

/* The name starts as *array, unless that is zeroed. When the program ends, *array gets the name's value under
 * the rules for outputs: a zeroed one is allocated, and any other is written in place, if it has changed. A
 * Python number becomes a 0-d array with EVCL_ARRAY_WEAK. */
EVCL_API evcl_binding evcl_bind(const char *name, evcl_array *array);

/* The name starts as `value`, an array or a scalar. `name = ...` leaves that alone, and only `name[...] =
 * ...` and `name += ...` change it, as in Python. A name may have both kinds of binding, and then starts as
 * this. */
EVCL_API evcl_binding evcl_let(const char *name, evcl_array value);

/* EVCL_NAMES(binding, ...), or NULL for none. The program need not use them all. */
typedef struct evcl_names {
    size_t count;
    const evcl_binding *bindings;
} evcl_names;

#ifdef __cplusplus
#include <initializer_list>
namespace evcl_detail
{
inline evcl_names names(std::initializer_list<evcl_binding> bindings)
{
    return evcl_names{bindings.size(), bindings.begin()};
}
} // namespace evcl_detail
#define EVCL_NAMES(...) (evcl_detail::address(evcl_detail::names({__VA_ARGS__})))
#else
#define EVCL_NAMES(...) \
    (&(const evcl_names){EVCL_COUNT_OF(evcl_binding, __VA_ARGS__), (const evcl_binding[]){__VA_ARGS__}})
#endif

typedef struct evcl_eval_params {
    size_t size;

    /* An output for the last statement, if that is a bare expression. Otherwise it is left alone. */
    evcl_array *result;

    /* Gets a description of the kernels, with their source. Release it with evcl_free_text(). */
    char **explanation;

    /* Allows shapes that depend on data, such as that of x[mask]. Each makes the call wait for the device. */
    bool allow_wait;

    uint32_t reserved; /* zero */

    /* If not 0, `result` points to this many outputs, and each value of a tuple goes to one of its own. A
     * tuple of Python's integers, such as a shape, stays one vector. Outputs to spare are left alone. */
    size_t result_capacity;

    /* If not 0, the event fails with EVCL_ERROR_LIMIT where a `while` would start a round beyond this many.
     */
    uint64_t max_rounds;

    /* Gets a few lines for each step of the plan: its statements, kind, shape and bytes moved, and why it was
     * not fused with the next. Release it with evcl_free_text(). */
    char **summary;

    /* Gets the text of each print(), in order and before the event ends; without it print() does nothing. It
     * also gets a result that no array can hold, such as a dtype. It runs on the context's helper thread,
     * also in each replay of a recording, and must not wait for the program. The text is only valid during
     * the call. */
    void (*print)(const char *text, void *user);
    void *user;
    const evcl_format_params *format; /* for arrays in that text, or NULL */

    /* A promise that the arrays of evcl_let() are not read again. It lets a program change a name in place
     * that may stand for such an array or for another, as `x` does after `if c: x = x * 2`. */
    bool donates_inputs;

    uint8_t reserved_2[7]; /* zero */
} evcl_eval_params;

EVCL_API evcl_event evcl_eval(evcl_queue *q, const char *text, const evcl_names *names,
                              const evcl_eval_params *params, const evcl_wait_list *wait_for);

/* A program that is read once and run many times, on any queue of its context, from any thread, and with any
 * dtypes and shapes. A run on arrays that are laid out as in a recent one reuses its plan. */
typedef struct evcl_program evcl_program;

/* On a failure, *program is NULL and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_program_create(evcl_program **program, evcl_context *ctx, const char *text);

EVCL_API evcl_event evcl_program_run(evcl_queue *q, const evcl_program *program, const evcl_names *names,
                                     const evcl_eval_params *params, const evcl_wait_list *wait_for);

/* Lists the names that the program may read before it assigns them, NumPy's among them, so that only those
 * need be loaded. NULL past the last. The text lasts as long as the program. */
EVCL_API const char *evcl_program_input(const evcl_program *program, size_t index);

/* Never blocks, and is safe with runs in flight or recorded. NULL and a destroyed program are ignored. */
EVCL_API void evcl_program_destroy(evcl_program *program);

#endif

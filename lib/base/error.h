/* A failure with its message, on its way to the caller. */
#ifndef EVI_ERROR_H
#define EVI_ERROR_H

#include <evcl/base.h>

#if defined(_WIN32) && \
    !defined(__clang__) /* where GCC takes "printf" for Microsoft's, which we do not call */
#define EVI_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define EVI_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

enum {
    EVI_MESSAGE_BYTES = 1024
};

typedef struct evi_error {
    evcl_status status;
    bool for_any_lengths;  /* other lengths of the operands' axes would not mend it */
    const char *operation; /* the public function that starts the message, or NULL */
    char message[EVI_MESSAGE_BYTES];
} evi_error;

static inline void evi_error_init(evi_error *error, const char *operation)
{
    error->status = EVCL_OK;
    error->for_any_lengths = false;
    error->operation = operation;
    error->message[0] = '\0';
}

/* Keeps the first failure only, since later ones follow from it. Control characters in the message, which
 * can come from files and paths, are replaced. Formats must not print floats: those follow the locale. */
void evi_error_set(evi_error *error, evcl_status status, const char *format, ...) EVI_PRINTF(3);

/* The same as an expression that is false: `return evi_fail(...)`. */
#define evi_fail(...) (evi_error_set(__VA_ARGS__), false)

#define evi_fail_for_any_lengths(error, ...) \
    ((error)->for_any_lengths |= (error)->status == EVCL_OK, evi_fail(error, __VA_ARGS__))

#define evi_error_set_host_memory(error) evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY, "out of host memory")
#define evi_fail_host_memory(error) (evi_error_set_host_memory(error), false)

/* Ends a call that has no queue: keeps a failure for evcl_message(NULL), and returns the status. */
evcl_status evi_error_report(const evi_error *error);

/* The message that evi_error_report() last kept on this thread. */
const char *evi_error_last_reported(void);

#endif

/* VkFFT takes no wait list, gives no event and keeps state between launches. So it is only asked to write
 * kernels: it runs once against stand-ins for OpenCL's functions, which note each launch for a plan.
 *
 * Only the kernels that are launched get compiled. On a thread that is not capturing, the stand-ins are
 * OpenCL's own functions. */
#ifndef EVI_FFT_CAPTURE_H
#define EVI_FFT_CAPTURE_H

#include "ops/fft/plan.h"

/* What VkFFT holds as a program and as its kernel. */
typedef struct evi_fft_draft {
    struct evi_fft_draft *next;
    const char *name;
    int buffer_count;
    cl_mem buffers[EVI_FFT_MOST_BUFFERS];
    char source[];
} evi_fft_draft;

/* Memory, a buffer or a queue that VkFFT has taken. After a failure it forgets some. */
typedef struct evi_fft_holding {
    void *thing;
    void (*release)(void *thing);
} evi_fft_holding;

typedef struct evi_fft_capture evi_fft_capture;

struct evi_fft_capture {
    cl_ulong local_bytes; /* what VkFFT is told that the device has */
    void (*on_launch)(evi_fft_capture *self, const evi_fft_draft *draft, cl_command_queue queue,
                      const size_t *global, const size_t *local);
    evi_error *error;
    evi_fft_draft *drafts;
    EVI_VECTOR(evi_fft_holding) holdings;
};

/* For this thread. Close VkFFT before the end. */
void evi_fft_capture_begin(evi_fft_capture *capture);
void evi_fft_capture_end(void);

#endif

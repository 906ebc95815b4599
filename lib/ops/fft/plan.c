#include "ops/fft/plan.h"

#include "ops/fft/capture.h"
#include "ops/fft/vkfft.h"

enum {
    /* VkFFT's planner takes this much for granted. */
    LEAST_WORK_GROUP = 64,
    LEAST_LOCAL_BYTES = 8 << 10,

    /* Tables make single precision three times as accurate on a GPU, but grow with the length. */
    LONGEST_WITH_TABLES = 1 << 22,

    /* Of those that read whole cache lines, or nearly. */
    LONGEST_COLUMN_IN_ONE_PASS = 2048,
    LONGEST_ROW_IN_ONE_PASS = 16384,
    LONGEST_IN_TWO_PASSES = 65536,

    /* A work-group's registers take about ten times the bytes of its local memory. */
    MOST_LOCAL_BYTES_ON_STACK = 32 << 10,

    USUAL_CPU_WORK_GROUP = 4096,
    LARGEST_RADIX = 13,
    MOST_NARROW_ELEMENTS = 1 << 28 /* which leaves room in 32 bits for Bluestein's padding */
};

typedef struct attempt {
    evi_fft_capture capture;
    evi_context *context;
    evi_fft_plan *plan;
    size_t largest_group;
    evi_vkfft_buffers tokens; /* which are only compared */
    bool unfit;               /* a launch is too much for the device, or for a plan */
} attempt;

static bool needs_bluestein(int64_t length)
{
    for (int radix = 2; radix <= LARGEST_RADIX; radix++)
        while (length % radix == 0)
            length /= radix;
    return length > 1;
}

static evi_fft_role role_of(const attempt *trial, cl_mem token, bool first_read)
{
    const evi_fft_form *form = &trial->plan->form;
    if (token == trial->tokens.scratch)
        return EVI_FFT_SCRATCH;
    /* A complex transform is planned in place, and its first kernel reads every element once. */
    bool source = form->real ? (token == trial->tokens.main) == form->inverse : first_read;
    return source ? EVI_FFT_SOURCE : EVI_FFT_TARGET;
}

static bool prepare(attempt *trial, evi_fft_launch *launch, const evi_fft_draft *draft)
{
    return evi_fft_launch_prepare(launch, trial->context, draft->source, draft->name, draft->buffers + 2,
                                  draft->buffer_count - 2, trial->capture.error);
}

/* VkFFT has a queue of its own for the launches that fill Bluestein's tables. It makes those tables even for
 * an axis that it is to leave alone. */
static void on_launch(evi_fft_capture *capture, const evi_fft_draft *draft, cl_command_queue queue,
                      const size_t *global, const size_t *local)
{
    attempt *trial = (attempt *)capture;
    evi_fft_plan *plan = trial->plan;
    if (queue && !needs_bluestein(plan->form.length))
        return;
    trial->unfit |=
        local[0] * local[1] * local[2] > trial->largest_group || plan->launch_count == EVI_FFT_MOST_LAUNCHES;
    if (trial->unfit)
        return;
    evi_fft_launch launch = {.reads = role_of(trial, draft->buffers[0], !plan->launch_count),
                             .writes = role_of(trial, draft->buffers[1], false),
                             .global = {global[0], global[1], global[2]},
                             .local = {local[0], local[1], local[2]}};
    bool prepared = prepare(trial, &launch, draft);
    /* A kernel that needs many registers may get smaller work-groups than the device has. */
    trial->unfit = prepared && !evi_fft_launch_fits(&launch, trial->context);
    prepared = prepared && !trial->unfit;
    if (prepared && !queue) {
        plan->launches[plan->launch_count++] = launch;
        return;
    }
    if (prepared)
        evi_fft_launch_run(&launch, queue, draft->buffers, capture->error);
    evi_fft_launch_release(&launch);
}

/* VkFFT saves passes by reading one sector of each row. NVIDIA is quicker with two passes over whole lines.
 */
static bool wants_whole_lines(const evi_fft_form *form, const evi_context *context)
{
    return context->device.target.family == EVI_FAMILY_NVIDIA &&
           __builtin_popcountll((uint64_t)form->length) == 1 &&
           form->length > (form->inner > 1 ? LONGEST_COLUMN_IN_ONE_PASS : LONGEST_ROW_IN_ONE_PASS) &&
           form->length <= LONGEST_IN_TWO_PASSES;
}

static evi_vkfft_settings settings_for(const evi_fft_form *form, const evi_context *context)
{
    bool strided = form->inner > 1;
    return (evi_vkfft_settings){.context = context->cl,
                                .device = context->device.id,
                                .columns = (uint64_t)(strided ? form->inner : form->length),
                                .rows = strided ? (uint64_t)form->length : 0,
                                .batches = (uint64_t)form->outer,
                                .only_down_columns = strided,
                                .doubles = form->dtype == EVCL_COMPLEX128,
                                .inverse = form->inverse,
                                .normalised = form->normalised,
                                .real = form->real,
                                .twiddle_tables = form->length <= LONGEST_WITH_TABLES,
                                .wide_indices =
                                    form->outer * form->length * form->inner > MOST_NARROW_ELEMENTS,
                                .whole_lines = wants_whole_lines(form, context),
                                .given_scratch = true};
}

static void note_memory(evi_fft_plan *plan, const evi_vkfft_facts *facts)
{
    plan->real_in_pairs = facts->real_in_pairs;
    for (int i = 0; i < plan->launch_count; i++)
        if (plan->launches[i].writes == EVI_FFT_SCRATCH)
            plan->scratch_elements =
                plan->form.outer * ((int64_t)facts->padded_length + facts->real_in_pairs) * plan->form.inner;
}

/* True if less local memory, which makes for smaller work-groups, may do better. */
static bool try_with(attempt *trial, cl_ulong local_bytes, evi_error *error)
{
    trial->capture = (evi_fft_capture){.local_bytes = local_bytes, .on_launch = on_launch, .error = error};
    trial->unfit = false;
    const evi_vkfft_settings settings = settings_for(&trial->plan->form, trial->context);
    evi_vkfft_facts facts = {0};
    evi_fft_capture_begin(&trial->capture);
    evi_vkfft *vkfft = evi_vkfft_open(&settings, &facts);
    /* An empty plan would be kept, and the transform would stay slow for good. */
    if (facts.out_of_memory)
        evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY, "there is no memory for an FFT's tables");
    trial->unfit |= vkfft && !facts.enough_work_items;
    bool captured = vkfft && evi_vkfft_enqueue(vkfft, NULL, &trial->tokens);
    evi_vkfft_close(vkfft);
    evi_fft_capture_end();
    if (captured && !trial->unfit && error->status == EVCL_OK)
        note_memory(trial->plan, &facts);
    else
        evi_fft_plan_empty(trial->plan);
    return trial->unfit && error->status == EVCL_OK;
}

/* With its work-groups cut down, PoCL's compiler can take minutes or more over a strided Bluestein kernel. */
static bool suits_device(const attempt *trial)
{
    const evi_fft_form *form = &trial->plan->form;
    bool cut_down =
        trial->context->device.quirks.compiles_for_each_group && trial->largest_group < USUAL_CPU_WORK_GROUP;
    return trial->largest_group >= LEAST_WORK_GROUP &&
           !(cut_down && form->inner > 1 && needs_bluestein(form->length));
}

bool evi_fft_plan_make(evi_fft_plan *plan, evi_context *context, evi_error *error)
{
    uint64_t places[3];
    attempt trial = {.context = context,
                     .plan = plan,
                     .tokens = {(cl_mem)&places[0], (cl_mem)&places[1], (cl_mem)&places[2]}};
    cl_ulong local_bytes = evi_cl_device_number(context->device.id, CL_DEVICE_LOCAL_MEM_SIZE);
    if (context->device.quirks.groups_live_on_stack)
        local_bytes = EVI_MIN(local_bytes, MOST_LOCAL_BYTES_ON_STACK);
    trial.largest_group = evi_cl_device_number(context->device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    while (suits_device(&trial) && local_bytes >= LEAST_LOCAL_BYTES && try_with(&trial, local_bytes, error))
        local_bytes /= 2;
    return error->status == EVCL_OK;
}

void evi_fft_plan_empty(evi_fft_plan *plan)
{
    while (plan->launch_count)
        evi_fft_launch_release(&plan->launches[--plan->launch_count]);
}

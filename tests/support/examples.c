#include "examples.h"

#include "base/scalar.h"

example_inputs make_example_inputs(int64_t length, evcl_array *whole, void **values)
{
    static float x[1 << 18];
    static int64_t n[SHORT];
    static bool mask[SHORT];
    static uint64_t stream[3] = {1, 2, 3};
    require(length >= SHORT && length <= (int64_t)COUNT(x));
    for (int i = 0; i < length; i++) {
        x[i] = (float)(1 + i * 7 % 13);
        n[i % SHORT] = i * 5 % SIDE;
        mask[i % SHORT] = i % 2;
    }
    const evcl_dtype dtypes[EXAMPLE_INPUTS] = {EVCL_FLOAT32, EVCL_INT64, EVCL_BOOL, EVCL_UINT64};
    const int64_t lengths[EXAMPLE_INPUTS] = {length, SHORT, SHORT, COUNT(stream)};
    memcpy(values, (void *[]){x, n, mask, stream}, EXAMPLE_INPUTS * sizeof *values);
    for (int i = 0; i < EXAMPLE_INPUTS; i++) {
        whole[i] = (evcl_array){0};
        assert_ok(evcl_wait(evcl_upload(q, &whole[i], dtypes[i], EVCL_SHAPE(lengths[i]), values[i],
                                        (size_t)lengths[i] * evcl_dtype_size(dtypes[i]), NULL)));
    }
    const evcl_array v = part(whole[0], 0, SHORT);
    return (example_inputs){
        whole[0], v, evcl_reshape(v, EVCL_SHAPE(SIDE, SIDE)), part(v, 0, 3), whole[1], whole[2], whole[3]};
}

static example *reading;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
const evi_operation *__real_evi_find_operation(const char *name);
const evi_operation *__wrap_evi_find_operation(const char *name);
bool __real_evi_perform(evi_call *call, const evi_request *request);
bool __wrap_evi_perform(evi_call *call, const evi_request *request);

/* Some names of operations are hidden by the language's own functions. */
const evi_operation *__wrap_evi_find_operation(const char *name)
{
    return reading && strcmp(name, "tried") == 0 ? reading->operation : __real_evi_find_operation(name);
}

static evcl_array with_handle(const evi_call *call, const evcl_array *nested)
{
    const example_inputs *in = &reading->inputs;
    const evcl_array *const wholes[] = {&in->x, &in->n, &in->mask, &in->stream};
    evcl_array array = *nested;
    int buffer = evi_nested_operand(nested).buffer;
    if (buffer < 0 && array.dtype == EVCL_INT64 && array.ndim == 1 && !array.shape[0])
        array.private_ = in->n.private_; /* an empty one comes without its buffer */
    if (buffer < 0)
        return array;
    require(buffer < EVI_FIRST_VIRTUAL_BUFFER); /* an example takes views, and computes nothing first */
    for (size_t i = 0; i < EXAMPLE_INPUTS; i++)
        if (evi_handles_find(call->context, wholes[i])->block == call->buffers.items[buffer].block)
            array.private_ = wholes[i]->private_;
    return array;
}

static void keep_request(const evi_call *call, const evi_request *given)
{
    evi_request *request = &reading->request;
    *request = *given;
    for (int i = 0; i < EVI_MAX_INPUTS && given->in[i]; i++) {
        reading->arrays[i] = with_handle(call, given->in[i]);
        request->in[i] = &reading->arrays[i];
    }
    reading->arrays[EVI_MAX_INPUTS] = with_handle(call, given->out[0]);
    reading->list = (evcl_arguments){given->list ? given->list->count : 0, reading->listed};
    for (size_t i = 0; given->list && i < given->list->count; i++)
        reading->listed[i] = with_handle(call, &given->list->values[i]);
    request->list = &reading->list;
    if (given->text)
        snprintf(reading->text, sizeof reading->text, "%s", given->text);
    request->text = reading->text;
    for (int i = 0; i < 2; i++)
        request->shapes[i] = memcpy(&reading->shapes[i], given->shapes[i], sizeof(evcl_shape));
    request->params = memcpy(reading->params, given->params, sizeof reading->params);
    reading->params[0] = reading->function->params_size;
}

bool __wrap_evi_perform(evi_call *call, const evi_request *request)
{
    /* A program that waits comes here again, with copies of the arrays that it changes. */
    if (reading && reading->function && request->operation == reading->operation &&
        !reading->request.operation)
        keep_request(call, request);
    return __real_evi_perform(call, request);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static evcl_event run_text(const example *tried, const char *text, evcl_array *out,
                           const evcl_wait_list *wait_for)
{
    const example_inputs *in = &tried->inputs;
    bool gives =
        tried->operation->parameters->kind != EVI_TAKES_TARGET || strstr(tried->operation->names, "_bounded");
    return evcl_eval(q, text,
                     EVCL_NAMES(evcl_let("x", in->x), evcl_let("v", in->v), evcl_let("m", in->m),
                                evcl_let("first", in->first), evcl_let("n", in->n),
                                evcl_let("mask", in->mask), evcl_let("stream", in->stream)),
                     EVCL_PARAMS(eval, .allow_wait = true, .result = gives ? out : NULL,
                                 .result_capacity = EVI_MAX_OUTPUTS),
                     wait_for);
}

bool read_example(example *found, const evi_operation *operation, const example_inputs *inputs)
{
    *found = (example){.operation = operation, .function = c_functions, .inputs = *inputs};
    while (found->function->name && found->function->operation != operation)
        found->function++;
    found->function = found->function->name ? found->function : NULL;
    if (!HAS_VKFFT && strncmp(operation->names, "fft.", 4) == 0 && !strstr(operation->names, "shift") &&
        !strstr(operation->names, "freq"))
        return false;

    char text[256];
    evcl_array out[EVI_MAX_OUTPUTS] = {0};
    snprintf(text, sizeof text, "%s%s", found->function ? "tried" : "",
             found->function ? strchr(operation->example, '(') : operation->example);
    uint64_t waits = counters().host_waits;
    note_case("%s", operation->example);
    reading = found;
    run_text(found, text, out, NULL);
    reading = NULL;
    found->waits = counters().host_waits != waits;
    assert_finishes(q);
    for (size_t i = 0; i < COUNT(out); i++)
        evcl_free(&out[i]);
    require(!found->function || found->request.operation);
    return true;
}

static void move_array(evcl_array *array, const example_inputs *from, const example_inputs *to)
{
    const evcl_array *const pairs[][2] = {
        {&from->x, &to->x}, {&from->n, &to->n}, {&from->mask, &to->mask}, {&from->stream, &to->stream}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (array->private_.context && array->private_.slot == pairs[i][0]->private_.slot) {
            array->private_ = pairs[i][1]->private_;
            return;
        }
}

void move_example(example *tried, const example_inputs *inputs)
{
    for (size_t i = 0; i < COUNT(tried->arrays); i++)
        move_array(&tried->arrays[i], &tried->inputs, inputs);
    for (size_t i = 0; i < tried->list.count; i++)
        move_array(&tried->listed[i], &tried->inputs, inputs);
    tried->inputs = *inputs;
}

evcl_event run_as_program(const example *tried, evcl_array *out, const evcl_wait_list *wait_for)
{
    return run_text(tried, tried->operation->example, out, wait_for);
}

evcl_event run_in_c(example *tried, evcl_array *out, const evcl_wait_list *wait_for)
{
    evcl_array *target = &tried->arrays[EVI_MAX_INPUTS];
    for (int i = 0; i < EVI_MAX_OUTPUTS; i++)
        tried->request.out[i] = !i && target->dtype ? target : out++;
    return tried->function->call(q, &tried->request, wait_for);
}

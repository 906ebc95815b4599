/* The C functions of <evcl/sparse.h> that compute. */
#include "ops/sparse/calls.h"

#include "base/params.h"
#include "ops/indexing/operands.h"

#include <stdio.h>

void evcl_csr_free(evcl_csr *matrix)
{
    if (!matrix)
        return;
    evcl_free(&matrix->data);
    evcl_free(&matrix->indices);
    evcl_free(&matrix->indptr);
    *matrix = (evcl_csr){0};
}

static bool launch_before_wait(evi_graph *graph)
{
    for (size_t i = 0; i < graph->buffers.count; i++)
        graph->buffers.items[i].kept = true;
    return evi_call_check_not_recording(graph->call) && evi_graph_optimise(graph) && evi_graph_launch(graph);
}

bool evi_sparse_begin(evi_sparse_call *c, const char *name, evcl_queue *q, evcl_array *out,
                      const evcl_wait_list *wait_for)
{
    evi_call_begin(&c->call, name, q, out, wait_for);
    evi_graph_begin(&c->graph, &c->call);
    c->graph.may_wait = true;
    c->graph.before_wait = launch_before_wait;
    return evi_call_ok(&c->call);
}

bool evi_csr_input(evi_call *call, const char *name, const evcl_csr *given, evcl_csr *matrix)
{
    static const char *const fields[] = {"data", "indices", "indptr"};
    if (!given)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is NULL", name);
    *matrix = *given;
    evcl_array *const arrays[] = {&matrix->data, &matrix->indices, &matrix->indptr};
    for (size_t i = 0; i < EVI_COUNT(arrays); i++) {
        char argument[48];
        snprintf(argument, sizeof argument, "%s.%s", name, fields[i]);
        *arrays[i] = evi_input(call, argument, arrays[i]);
        if (arrays[i]->flags & EVCL_ARRAY_SCALAR)
            *arrays[i] = evi_packed(call, *arrays[i], arrays[i]->dtype);
    }
    return evi_call_ok(call) && evi_csr_check_form(call, name, matrix);
}

/* Outputs may be inputs, so each result is in a temporary before any is stored. Passes drop those again. */
static void give_all(evi_call *call, const char *const *names, evcl_array *const *outputs,
                     const evcl_array *results, int count)
{
    const evi_term *copies[EVI_MAX_OUTPUTS] = {0};
    evi_operand targets[EVI_MAX_OUTPUTS];
    for (int i = 0; i < count && evi_call_ok(call); i++) {
        const evcl_shape shape = evi_array_shape(&results[i]);
        targets[i].buffer = EVI_NO_BUFFER;
        if (!outputs[i] ||
            !evi_call_output_to(call, names[i], outputs[i], results[i].dtype, &shape, &targets[i]))
            continue;
        for (int other = 0; other < i; other++)
            evi_check_apart(call, names[other], &targets[other], names[i], &targets[i]);
        const bool is_input = evi_nested_operand(&results[i]).buffer < EVI_FIRST_VIRTUAL_BUFFER;
        copies[i] = evi_term_reading(call, is_input ? evi_filled(call, shape, results[i], results[i].dtype)
                                                    : results[i]);
    }
    for (int i = 0; i < count && evi_call_ok(call); i++)
        if (outputs[i])
            evi_graph_store(call->graph, &targets[i], copies[i]);
}

evcl_event evi_sparse_end(evi_sparse_call *c, const char *const *names, evcl_array *const *outputs,
                          const evcl_array *results, int count)
{
    evi_call *call = &c->call;
    give_all(call, names, outputs, results, count);
    if (evi_call_ok(call))
        evi_graph_finish(&c->graph);
    evi_graph_release(&c->graph);
    const evi_ticket ticket = evi_call_send(call);
    for (int i = 0; i < count && !evi_call_ok(call); i++)
        evi_call_poison(call, outputs[i]);
    return evi_call_conclude(call, ticket);
}

static evcl_event end_with_array(evi_sparse_call *c, evcl_array *out, evcl_array result)
{
    if (!out)
        evi_error_set(&c->call.error, EVCL_ERROR_ARGUMENT, "out is NULL");
    return evi_sparse_end(c, (const char *[]){"out"}, &out, &result, 1);
}

/* A call that makes a matrix. */
typedef struct making {
    evi_sparse_call c;
    evi_call *call;
    evcl_csr *out, a, b, result;
    evi_csr_options options;
} making;

static bool begin_making(making *m, const char *name, evcl_queue *q, evcl_csr *out, bool bounded,
                         const evcl_csr_params *given, const evcl_wait_list *wait_for)
{
    evi_error *error = &m->c.call.error;
    evcl_csr_params params;
    m->call = &m->c.call;
    m->out = out;
    m->result = (evcl_csr){0};
    m->options = (evi_csr_options){.bounded = bounded};
    if (!evi_sparse_begin(&m->c, name, q, NULL, wait_for) || !evi_params_read_padded(&params, given, error))
        return false;
    if (!out)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "out is NULL");
    if (params.capacity < 0 || (params.capacity && !bounded))
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        bounded ? "params.capacity is negative"
                                : "params.capacity does not apply to this call");
    m->options.capacity =
        params.capacity || !bounded || out->data.ndim != 1 ? params.capacity : out->data.shape[0];
    m->options.index_dtype = params.index_dtype ? params.index_dtype : out->indices.dtype;
    return true;
}

static evcl_event end_making(making *m, evcl_array *count)
{
    static const char *const names[] = {"out.data", "out.indices", "out.indptr", "count"};
    evcl_csr *out = m->out;
    const evcl_array results[] = {m->result.data, m->result.indices, m->result.indptr, m->options.count};
    evcl_array *const outputs[] = {out ? &out->data : NULL, out ? &out->indices : NULL,
                                   out ? &out->indptr : NULL, count};
    const evcl_event event = evi_sparse_end(&m->c, names, outputs, results, EVI_COUNT(results));
    if (out && evi_call_ok(m->call))
        memcpy(out->shape, m->result.shape, sizeof out->shape);
    return event;
}

static evcl_event from_coo(const char *name, evcl_queue *q, evcl_csr *out, evcl_array *count, bool bounded,
                           const evcl_array *coo, const evcl_shape *shape, const evcl_csr_params *params,
                           const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, name, q, out, bounded, params, wait_for)) {
        const evcl_array values = evi_input(m.call, "values", &coo[0]),
                         rows = evi_input(m.call, "rows", &coo[1]);
        m.result =
            evi_csr_from_coo(m.call, values, rows, evi_input(m.call, "columns", &coo[2]), shape, &m.options);
    }
    return end_making(&m, count);
}

evcl_event evcl_csr_from_coo(evcl_queue *q, evcl_csr *out, evcl_array values, evcl_array rows,
                             evcl_array columns, evcl_shape shape, const evcl_csr_from_coo_params *params,
                             const evcl_wait_list *wait_for)
{
    return from_coo(__func__, q, out, NULL, false, (evcl_array[]){values, rows, columns}, &shape, params,
                    wait_for);
}

evcl_event evcl_csr_from_coo_bounded(evcl_queue *q, evcl_csr *out, evcl_array *count, evcl_array values,
                                     evcl_array rows, evcl_array columns, evcl_shape shape,
                                     const evcl_csr_from_coo_bounded_params *params,
                                     const evcl_wait_list *wait_for)
{
    return from_coo(__func__, q, out, count, true, (evcl_array[]){values, rows, columns}, &shape, params,
                    wait_for);
}

evcl_event evcl_csr_from_dense(evcl_queue *q, evcl_csr *out, evcl_array x,
                               const evcl_csr_from_dense_params *params, const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, params, wait_for))
        m.result = evi_csr_from_dense(m.call, evi_input(m.call, "x", &x), &m.options);
    return end_making(&m, NULL);
}

evcl_event evcl_csr_from_dense_bounded(evcl_queue *q, evcl_csr *out, evcl_array *count, evcl_array x,
                                       const evcl_csr_from_dense_bounded_params *params,
                                       const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, true, params, wait_for))
        m.result = evi_csr_from_dense(m.call, evi_input(m.call, "x", &x), &m.options);
    return end_making(&m, count);
}

evcl_event evcl_csr_from_diagonals(evcl_queue *q, evcl_csr *out, const evcl_arguments *diagonals,
                                   const int64_t *offsets, evcl_shape shape,
                                   const evcl_csr_from_diagonals_params *params,
                                   const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, params, wait_for) &&
        (!diagonals || !diagonals->values || !offsets))
        evi_error_set(&m.call->error, EVCL_ERROR_ARGUMENT, "%s is NULL", offsets ? "diagonals" : "offsets");
    evcl_array *taken = diagonals && evi_call_ok(m.call)
                            ? evi_graph_allocate(&m.c.graph, diagonals->count * sizeof *taken)
                            : NULL;
    for (size_t i = 0; taken && i < diagonals->count; i++)
        taken[i] = evi_input(m.call, "a diagonal", &diagonals->values[i]);
    if (taken && evi_call_ok(m.call))
        m.result = evi_csr_from_diagonals(m.call, &(evcl_arguments){diagonals->count, taken}, offsets, &shape,
                                          m.options.index_dtype);
    return end_making(&m, NULL);
}

evcl_event evcl_csr_transpose(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, NULL, wait_for) && evi_csr_input(m.call, "a", a, &m.a))
        m.result = evi_csr_transpose(m.call, &m.a);
    return end_making(&m, NULL);
}

evcl_event evcl_csr_scale(evcl_queue *q, evcl_csr *out, const evcl_csr *a, evcl_array factors,
                          const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, NULL, wait_for) && evi_csr_input(m.call, "a", a, &m.result))
        m.result.data =
            evi_map2(m.call, MULTIPLY, m.result.data,
                     evi_csr_at_entries(m.call, &m.result, evi_input(m.call, "factors", &factors)));
    return end_making(&m, NULL);
}

static bool take_both(making *m, const evcl_csr *a, const evcl_csr *b)
{
    return evi_csr_input(m->call, "a", a, &m->a) && evi_csr_input(m->call, "b", b, &m->b);
}

evcl_event evcl_csr_add(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_csr *b,
                        const evcl_csr_add_params *params, const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, params, wait_for) && take_both(&m, a, b))
        m.result = evi_csr_add(m.call, &m.a, &m.b, &m.options);
    return end_making(&m, NULL);
}

evcl_event evcl_csr_add_bounded(evcl_queue *q, evcl_csr *out, evcl_array *count, const evcl_csr *a,
                                const evcl_csr *b, const evcl_csr_add_bounded_params *params,
                                const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, true, params, wait_for) && take_both(&m, a, b))
        m.result = evi_csr_add(m.call, &m.a, &m.b, &m.options);
    return end_making(&m, count);
}

evcl_event evcl_csr_matmul_csr(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_csr *b,
                               const evcl_csr_matmul_csr_params *params, const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, params, wait_for) && take_both(&m, a, b))
        m.result = evi_csr_times_csr(m.call, &m.a, &m.b, m.options.index_dtype);
    return end_making(&m, NULL);
}

evcl_event evcl_csr_kron(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_csr *b,
                         const evcl_csr_kron_params *params, const evcl_wait_list *wait_for)
{
    making m;
    if (begin_making(&m, __func__, q, out, false, params, wait_for) && take_both(&m, a, b))
        m.result = evi_csr_kron(m.call, &m.a, &m.b, m.options.index_dtype);
    return end_making(&m, NULL);
}

evcl_event evcl_csr_check(evcl_queue *q, const evcl_csr *a, const evcl_wait_list *wait_for)
{
    evi_sparse_call c;
    evcl_csr matrix;
    if (evi_sparse_begin(&c, __func__, q, NULL, wait_for) && evi_csr_input(&c.call, "a", a, &matrix))
        evi_csr_check_indices(&c.call, &matrix);
    return evi_sparse_end(&c, NULL, NULL, NULL, 0);
}

evcl_event evcl_csr_to_dense(evcl_queue *q, evcl_array *out, const evcl_csr *a,
                             const evcl_wait_list *wait_for)
{
    evi_sparse_call c;
    evcl_csr matrix;
    const bool taken =
        evi_sparse_begin(&c, __func__, q, out, wait_for) && evi_csr_input(&c.call, "a", a, &matrix);
    return end_with_array(&c, out, taken ? evi_csr_to_dense(&c.call, &matrix) : (evcl_array){0});
}

evcl_event evcl_csr_rows(evcl_queue *q, evcl_array *out, const evcl_csr *a, const evcl_wait_list *wait_for)
{
    evi_sparse_call c;
    evcl_csr matrix;
    const bool taken =
        evi_sparse_begin(&c, __func__, q, out, wait_for) && evi_csr_input(&c.call, "a", a, &matrix);
    return end_with_array(&c, out,
                          taken ? evi_in_dtype(&c.call, evi_csr_rows(&c.call, &matrix), matrix.indices.dtype)
                                : (evcl_array){0});
}

evcl_event evcl_csr_diagonal(evcl_queue *q, evcl_array *out, const evcl_csr *a, int64_t offset,
                             const evcl_wait_list *wait_for)
{
    evi_sparse_call c;
    evcl_csr matrix;
    const bool taken =
        evi_sparse_begin(&c, __func__, q, out, wait_for) && evi_csr_input(&c.call, "a", a, &matrix);
    return end_with_array(&c, out, taken ? evi_csr_diagonal(&c.call, &matrix, offset) : (evcl_array){0});
}

evcl_event evcl_csr_matmul(evcl_queue *q, evcl_array *out, const evcl_csr *a, evcl_array x,
                           const evcl_wait_list *wait_for)
{
    evi_sparse_call c;
    evcl_csr matrix;
    const bool taken =
        evi_sparse_begin(&c, __func__, q, out, wait_for) && evi_csr_input(&c.call, "a", a, &matrix);
    return end_with_array(&c, out,
                          taken ? evi_csr_product(&c.call, &matrix, evi_input(&c.call, "x", &x), false)
                                : (evcl_array){0});
}

// The headers compile as C++, and their list macros give what they give in C.
#if __has_include(<dlpack/dlpack.h>) // before ours here, and after it in test_dlpack.c
#include <dlpack/dlpack.h>
#endif

#include <evcl/evcl.h>

#include <cstdio>

// Params name only the fields that they set, which GCC's -Wextra counts against C++ alone.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static bool lists_hold_their_items()
{
    const size_t rows = 3; // a type that braces alone would refuse to narrow
    const evcl_shape shape = EVCL_SHAPE(rows, 4);
    const evcl_axes axes = EVCL_AXES(0, -1L);
    return shape.ndim == 2 && shape.dims[0] == 3 && shape.dims[1] == 4 && axes.count == 2 &&
           axes.axis[1] == -1 && EVCL_SHAPE_0D.ndim == 0 && EVCL_DEFAULT_AXES.count == 0 &&
           EVCL_NO_AXES.count == -1 && EVCL_AFTER(evcl_event{}, evcl_event{})->count == 2 &&
           EVCL_QUEUES(nullptr, nullptr)->count == 2 && EVCL_ARGS(evcl_int(1), evcl_float(2))->count == 2 &&
           EVCL_NAMES(evcl_let("a", evcl_int(1)))->count == 1 &&
           EVCL_PARAMS(sum, .keepdims = true)->size == sizeof(evcl_sum_params);
}

static bool a_chain_runs(evcl_context *ctx, evcl_queue *q)
{
    evcl_array a{}, sums{};
    float host[2] = {};
    const evcl_event gate = evcl_gate_create(ctx);
    evcl_event event = evcl_ones(q, &a, EVCL_FLOAT32, EVCL_SHAPE(2, 100), EVCL_AFTER(gate));
    event = evcl_fill(q, EVCL_OUT(evcl_index(a, 0, 1)), evcl_int(2), EVCL_AFTER(gate, event));
    event =
        evcl_sum(q, &sums, a, EVCL_PARAMS(sum, .axes = EVCL_AXES(1), .keepdims = true), EVCL_AFTER(event));
    event = evcl_download(q, host, sizeof host, sums, EVCL_AFTER(event));
    const bool held = !evcl_done(event);
    evcl_gate_open(gate);
    return evcl_finish(q) == EVCL_OK && held && sums.ndim == 2 && host[0] == 100 && host[1] == 200;
}

int main()
{
    evcl_context *ctx = nullptr;
    evcl_queue *q = nullptr;
    const bool right =
        lists_hold_their_items() && evcl_context_create(&ctx, nullptr) == EVCL_OK &&
        evcl_queue_create(&q, ctx, EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_CHECKED)) ==
            EVCL_OK &&
        a_chain_runs(ctx, q);
    if (!right)
        std::fprintf(stderr, "wrong result: %s\n", evcl_message(q));
    evcl_context_destroy(ctx);
    return !right;
}

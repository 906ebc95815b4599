#include "sweep_check.h"

#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    VALUES = 8,
    MOST_SAMPLES = 67,
    MOST_TERMS = 1 << 22 /* that more than two samples may cost the host */
};

typedef union element {
    uint8_t byte;
    uint16_t half;
    float parts[2];
    double wide;
    int64_t integer;
} element;

static int value_at(int64_t index)
{
    uint64_t bits = (uint64_t)index * 0x9e3779b97f4a7c15U;
    return (int)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U >> 61);
}

static element encode(evcl_dtype dtype, int value)
{
    static const uint16_t halves[VALUES] = {0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700};
    return dtype == EVCL_UINT8     ? (element){.byte = (uint8_t)value}
           : dtype == EVCL_FLOAT16 ? (element){.half = halves[value]}
           : dtype == EVCL_FLOAT64 ? (element){.wide = value}
                                   : (element){.parts = {(float)value, (float)-value}};
}

static double decode(evcl_dtype dtype, element stored)
{
    switch (dtype) {
    case EVCL_UINT8:
        return stored.byte;
    case EVCL_FLOAT16: /* which is 0 or normal, and never negative */
        return stored.half ? ldexp(1024 + stored.half % 1024, stored.half / 1024 - 25) : 0;
    case EVCL_FLOAT32:
        return stored.parts[0];
    case EVCL_COMPLEX64:
        return stored.parts[0] == -stored.parts[1] ? stored.parts[0] : NAN;
    case EVCL_FLOAT64:
        return stored.wide;
    default:
        return (double)stored.integer;
    }
}

bool sweep_upload(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t count)
{
    element encoded[VALUES];
    for (int value = 0; value < VALUES; value++)
        encoded[value] = encode(dtype, value);
    size_t size = evcl_dtype_size(dtype);
    char *host = malloc((size_t)count * size + sizeof(element));
    if (!host)
        return fputs("evcl bench: out of host memory; choose a smaller --size\n", stderr), false;
    for (int64_t i = 0; i < count; i++)
        memcpy(host + (size_t)i * size, &encoded[value_at(i)], sizeof(element));
    evcl_upload(q, out, dtype, EVCL_SHAPE(count), host, (size_t)count * size, NULL);
    bool uploaded = finish(q);
    free(host);
    return uploaded;
}

/* The elements that one result depends on, as positions in the buffer. */
typedef struct line {
    int64_t starts[2], steps[2], length;
    int64_t place; /* of the result along it, for a scan or a sort */
} line;

static line line_of(const sweep_job *job, int64_t position)
{
    const sweep_case *row = job->row;
    line found = {.starts = {job->offsets[0], job->offsets[1]}, .length = 1};
    for (int axis = job->shape.ndim - 1; axis >= 0; axis--) {
        int64_t length = job->shape.dims[axis];
        bool along = row->operation >= SWEEP_DOT && axis == (row->axis == ALL_AXES ? 0 : row->axis);
        for (int k = 0; k < 2; k++)
            if (along)
                found.steps[k] = job->strides[k][axis];
            else
                found.starts[k] += position % length * job->strides[k][axis];
        if (along) {
            found.length = length;
            found.place = position % length;
        }
        if (!along || row->operation >= SWEEP_SCAN)
            position /= length;
    }
    return found;
}

static double expect_of_line(sweep_operation operation, line terms)
{
    int64_t counts[VALUES] = {0}, total = 0, best = 0, best_place = 0;
    int64_t end = operation == SWEEP_SCAN ? terms.place + 1 : terms.length;
    for (int64_t i = 0; i < end; i++) {
        int x = value_at(terms.starts[0] + i * terms.steps[0]);
        int y = operation == SWEEP_ADD || operation == SWEEP_DOT
                    ? value_at(terms.starts[1] + i * terms.steps[1])
                    : 0;
        total += operation == SWEEP_DOT ? x * y : x + y;
        counts[x]++;
        best_place = x > best ? i : best_place;
        best = x > best ? x : best;
    }
    int sorted = 0;
    for (int64_t before = counts[0]; operation == SWEEP_SORT && before <= terms.place;
         before += counts[sorted])
        sorted++;
    return operation == SWEEP_MEAN ? (double)total / (double)end
                                   : (double)(operation == SWEEP_MAX      ? best
                                              : operation == SWEEP_ARGMAX ? best_place
                                              : operation == SWEEP_SORT   ? sorted
                                                                          : total);
}

/* Only sums run over all the axes of a matrix. */
static double expect(const sweep_job *job, int64_t position)
{
    double total = 0;
    int64_t lines = job->row->axis == ALL_AXES && job->shape.ndim == 2 ? job->shape.dims[1] : 1;
    for (int64_t i = 0; i < lines; i++)
        total += expect_of_line(job->row->operation, line_of(job, position + i));
    return total;
}

bool sweep_check(evcl_queue *q, const sweep_job *job, evcl_array result)
{
    element found[MOST_SAMPLES];
    const evcl_array flat = evcl_reshape(result, EVCL_SHAPE(-1));
    int64_t last = evcl_size(result) - 1, affordable = 2 + MOST_TERMS / line_of(job, 0).length;
    int64_t samples = !last ? 1 : affordable < MOST_SAMPLES ? affordable : MOST_SAMPLES;
    for (int64_t i = 0; i < samples; i++)
        evcl_download(q, &found[i], evcl_dtype_size(result.dtype),
                      evcl_index(flat, 0, i ? last * i / (samples - 1) : 0), NULL);
    if (!finish(q))
        return false;
    for (int64_t i = 0; i < samples; i++) {
        double expected = expect(job, i ? last * i / (samples - 1) : 0);
        double tolerance = result.dtype == EVCL_FLOAT16 ? 1e-3 : 1e-6;
        if (!check_result(fabs(decode(result.dtype, found[i]) - expected) <= tolerance * expected,
                          job->row->name))
            return false;
    }
    return true;
}

/* The functions of scipy.sparse, and the methods of its matrices. Every format is stored as CSR. */
#include "lang/sparse.h"

#include "codegen/sizes.h"
#include "operations.h"
#include "ops/sparse/sparse.h"

#include <stdlib.h>

/* Bits of a variant. */
enum {
    OLD_CLASS = 1,
    BOUNDED = 2
};

static evi_value *of_class(const evi_builtin *self, evi_value *matrix)
{
    if (matrix)
        matrix->text = self->variant & OLD_CLASS ? "csr_matrix" : NULL;
    return matrix;
}

/* One whose indptr would mean something else is refused. */
static bool check_format(evi_machine *m, const evi_value *format)
{
    int ignored = 0;
    return evi_as_choice(m, format, "format", "csr|coo|dia", &ignored);
}

static evcl_array array_of(evi_machine *m, evi_value *value, const char *name, evcl_dtype dtype)
{
    evcl_array array = {0};
    if (value && evi_as_array(m, evi_as_array_value(m, value, name, dtype), name, &array) && dtype)
        return evi_in_dtype(m->call, array, dtype);
    return array;
}

static evi_value *converted(evi_machine *m, evi_value *matrix, evcl_dtype dtype)
{
    return evi_sparse_with_data(m, matrix,
                                evi_converted(m, matrix->items[0], dtype ? dtype : matrix->view.dtype));
}

/* One more than the greatest index, for which it waits. */
static int64_t extent_of(evi_call *call, evcl_array indices)
{
    const evcl_array wide = evi_in_dtype(call, indices, EVCL_INT64);
    if (evi_call_ok(call) && !evi_array_size(&indices))
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "a matrix without entries needs its shape");
    return evi_awaited(call, evi_map2(call, ADD, evi_do(call, max, .in = {&wide}), evcl_int(1)));
}

static evi_value *from_csr_arrays(evi_machine *m, const evi_value *arrays, evcl_shape *shape,
                                  evcl_dtype dtype, bool copies)
{
    evi_value *parts[EVI_CSR_PARTS];
    bool narrow = true;
    for (int i = 0; i < EVI_CSR_PARTS; i++) {
        if (!(parts[i] = evi_as_array_value(m, arrays->items[i], "each of the three", i ? 0 : dtype)))
            return NULL;
        if (i && evi_array_size(&parts[i]->view) && !evi_dtype_is_integer(parts[i]->view.dtype))
            return evi_refuse(m, EVCL_ERROR_DTYPE, "the indices and indptr must be integers");
        narrow &= !i || parts[i]->view.dtype == EVCL_INT32;
    }
    for (int i = 0; i < EVI_CSR_PARTS; i++) {
        const evcl_dtype wanted = !i ? dtype : narrow ? EVCL_INT32 : EVCL_INT64;
        if (copies || (wanted && wanted != parts[i]->view.dtype))
            parts[i] = evi_converted(m, parts[i], wanted ? wanted : parts[i]->view.dtype);
        if (!parts[i])
            return NULL;
    }
    if (shape->ndim < 0)
        *shape = EVCL_SHAPE(evi_array_size(&parts[2]->view) - 1,
                            extent_of(m->call, array_of(m, parts[1], "indices", 0)));
    return evi_csr_check_shape(m->call, shape) ? evi_sparse_of_parts(m, parts, shape->dims, NULL) : NULL;
}

static evcl_csr from_coo(evi_machine *m, const evi_value *pair, evcl_shape *shape, evcl_dtype dtype,
                         evi_csr_options *options)
{
    evcl_array indices[2];
    evi_value *coordinates = pair->items[1];
    if (coordinates->kind == EVI_VALUE_ARRAY ? coordinates->view.shape[0] != 2 : coordinates->count != 2)
        evi_error_set(&m->call->error, EVCL_ERROR_ARGUMENT,
                      "it takes (data, (row, col)), with two arrays of indices");
    for (int i = 0; i < 2; i++)
        indices[i] = array_of(
            m,
            evi_call_ok(m->call)
                ? evi_get_item(m, coordinates, evi_value_number(&m->graph, evi_number_integer(i), true))
                : NULL,
            i ? "col" : "row", 0);
    if (shape->ndim < 0) {
        *shape = EVCL_SHAPE(extent_of(m->call, indices[0]), 0);
        shape->dims[1] = extent_of(m->call, indices[1]);
    }
    return evi_csr_from_coo(m->call, array_of(m, pair->items[0], "data", dtype), indices[0], indices[1],
                            shape, options);
}

static evcl_csr without_entries(evi_machine *m, const evi_value *lengths, evcl_dtype dtype)
{
    evi_call *call = m->call;
    evcl_shape shape;
    if (!evi_as_shape(m, lengths, "shape", &shape) || !evi_csr_check_shape(call, &shape))
        return (evcl_csr){0};
    const evcl_dtype index = evi_csr_index_dtype(call, &shape, 0, 0);
    return (evcl_csr){
        {shape.dims[0], shape.dims[1]},
        evi_filled(call, EVCL_SHAPE(0), evcl_int(0), dtype ? dtype : call->context->default_float),
        evi_filled(call, EVCL_SHAPE(0), evcl_int(0), index),
        evi_filled(call, EVCL_SHAPE(shape.dims[0] + 1), evcl_int(0), index)};
}

/* A bounded result is a pair with its count. */
static evi_value *with_count(evi_machine *m, evi_value *matrix, const evi_csr_options *options)
{
    if (!options->bounded || !matrix)
        return matrix;
    evi_value *pair = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE,
                                         (evi_value *[]){matrix, evi_result_value(m, options->count)}, 2);
    if (pair)
        pair->text = "matrix|count";
    return pair;
}

static bool read_capacity(evi_machine *m, const evi_value *capacity, evi_csr_options *options)
{
    return evi_as_integer(m, capacity, "capacity", &options->capacity) &&
           (!capacity || options->capacity > 0 ||
            evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "capacity must be positive"));
}

static evi_value *construct(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *source = arguments[0], *matrix;
    evi_csr_options options = {.bounded = self->variant & BOUNDED};
    evcl_shape shape = {.ndim = -1};
    evcl_dtype dtype = 0;
    bool copies = false;
    if (!evi_as_shape(m, arguments[1], "shape", &shape) || !evi_as_dtype(m, arguments[2], "dtype", &dtype) ||
        !(options.bounded ? read_capacity(m, arguments[3], &options)
                          : evi_as_bool(m, arguments[3], "copy", &copies)))
        return NULL;
    const int items = source->kind == EVI_VALUE_TUPLE ? source->count : 0;
    const bool is_shape = items == 2 && source->items[0]->kind == EVI_VALUE_NUMBER;
    if (options.bounded && (is_shape || items == EVI_CSR_PARTS || source->kind == EVI_VALUE_SPARSE))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes a dense matrix or (data, (row, col))");
    if (source->kind == EVI_VALUE_SPARSE)
        matrix = copies || (dtype && dtype != source->view.dtype)
                     ? converted(m, source, dtype)
                     : evi_sparse_with_data(m, source, source->items[0]);
    else if (items == EVI_CSR_PARTS)
        matrix = from_csr_arrays(m, source, &shape, dtype, copies);
    else
        matrix = evi_sparse_result(
            m,
            is_shape     ? without_entries(m, source, dtype)
            : items == 2 ? from_coo(m, source, &shape, dtype, &options)
                         : evi_csr_from_dense(m->call, array_of(m, source, "the matrix", dtype), &options),
            NULL);
    if (matrix && arguments[1] && !evi_array_has_shape(&matrix->view, &shape))
        return evi_refuse(m, EVCL_ERROR_SHAPE, "shape is %s, but the matrix has shape %s",
                          EVI_SHAPE_TEXT(&shape), EVI_ARRAY_SHAPE_TEXT(&matrix->view));
    return with_count(m, of_class(self, matrix), &options);
}

static evi_value *diagonals(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *given = arguments[0],
              *listed = arguments[1] && evi_value_is_sequence(arguments[1]) ? arguments[1] : NULL;
    const int count = listed ? listed->count : 1;
    evcl_array *values = evi_graph_allocate(&m->graph, (size_t)(count + 1) * sizeof *values);
    int64_t *offsets = evi_graph_allocate(&m->graph, (size_t)(count + 1) * sizeof *offsets);
    evcl_shape shape = {0};
    evcl_dtype dtype = 0;
    if (!offsets || !evi_as_shape(m, arguments[2], "shape", &shape) || !check_format(m, arguments[3]) ||
        !evi_as_dtype(m, arguments[4], "dtype", &dtype))
        return NULL;
    if (listed && count != (evi_value_is_sequence(given) ? given->count
                            : given->view.ndim           ? given->view.shape[0]
                                                         : -1))
        return evi_refuse(m, EVCL_ERROR_SHAPE, "it needs one diagonal for each of the %d offsets", count);
    for (int d = 0;
         d < count && evi_as_integer(m, listed ? listed->items[d] : arguments[1], "each offset", &offsets[d]);
         d++) {
        evi_value *own =
            listed ? evi_get_item(m, given, evi_value_number(&m->graph, evi_number_integer(d), true)) : given;
        values[d] = array_of(m, own, "each diagonal", dtype);
        if (!listed && values[d].ndim == 2 && values[d].shape[0] == 1)
            values[d] = evcl_index(values[d], 0, 0);
        if (!dtype && !evi_dtype_is_inexact(values[d].dtype))
            values[d] = evi_in_dtype(m->call, values[d], m->call->context->default_float);
    }
    if (!arguments[2]) {
        const int64_t side =
            evi_array_size(values) + llabs(evi_clamp(offsets[0], INT64_MIN / 4, INT64_MAX / 4));
        shape = EVCL_SHAPE(side, side);
    }
    const evcl_csr made =
        evi_csr_from_diagonals(m->call, &(evcl_arguments){(size_t)count, values}, offsets, &shape, 0);
    return of_class(self, evi_sparse_result(m, made, NULL));
}

static evi_value *make_eye(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_shape shape = {.ndim = 2};
    evcl_dtype dtype = m->call->context->default_float;
    int64_t offset = 0;
    if (!evi_as_integer(m, arguments[0], "m", &shape.dims[0]) ||
        !evi_as_integer(m, arguments[arguments[1] != NULL], "n", &shape.dims[1]) ||
        !evi_as_integer(m, arguments[2], "k", &offset) || !evi_as_dtype(m, arguments[3], "dtype", &dtype) ||
        !check_format(m, arguments[4]) || !evi_csr_check_shape(m->call, &shape))
        return NULL;
    offset = evi_clamp(offset, -shape.dims[0], shape.dims[1]);
    const evcl_array one = evi_filled(m->call, EVCL_SHAPE_0D, evcl_int(1), dtype);
    return of_class(
        self, evi_sparse_result(
                  m, evi_csr_from_diagonals(m->call, &(evcl_arguments){1, &one}, &offset, &shape, 0), NULL));
}

static evi_value *identity(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    return make_eye(m, self, (evi_value *[]){arguments[0], NULL, NULL, arguments[1], arguments[2]});
}

static evi_value *combine(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_csr_options options = {.bounded = self->variant & BOUNDED};
    evcl_csr operands[2];
    const evi_value *like = NULL;
    if (!(options.bounded ? read_capacity(m, arguments[2], &options) : check_format(m, arguments[2])))
        return NULL;
    for (int i = 0; i < 2; i++) {
        const bool is_sparse = arguments[i]->kind == EVI_VALUE_SPARSE;
        operands[i] = is_sparse ? evi_csr_of(m, arguments[i])
                                : evi_csr_from_dense(m->call, array_of(m, arguments[i], "each matrix", 0),
                                                     &(evi_csr_options){.bounded = options.bounded});
        like = is_sparse && (!like || !arguments[i]->text) ? arguments[i] : like;
    }
    const evcl_csr made = options.bounded ? evi_csr_add(m->call, &operands[0], &operands[1], &options)
                                          : evi_csr_kron(m->call, &operands[0], &operands[1], 0);
    return with_count(m, evi_sparse_result(m, made, like), &options);
}

static evi_value *is_sparse(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const bool truth = arguments[0]->kind == EVI_VALUE_SPARSE;
    (void)self;
    return evi_value_number(&m->graph, (evi_number){.kind = EVI_KIND_BOOL, .integer = truth, .real = truth},
                            false);
}

static evi_value *sum(evi_machine *m, const evi_value *matrix, const evi_value *axis_value)
{
    evi_call *call = m->call;
    evcl_csr a = evi_csr_of(m, matrix);
    int axis = 1;
    if (!evi_as_axis(m, axis_value, "axis", &axis))
        return NULL;
    if ((axis = evi_axis_normalise(axis, 2)) < 0)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_SHAPE, "axis must be from -2 to 1");
    a = axis ? a : evi_csr_transpose(call, &a);
    evcl_array sums = evi_csr_product(
        call, &a, evi_filled(call, EVCL_SHAPE(a.shape[1]), evcl_int(1), evi_dtype_of_sums(a.data.dtype)),
        false);
    if (!axis_value)
        sums = evi_do(call, sum, .in = {&sums});
    return evi_result_value(m, axis_value && matrix->text ? evcl_expand_dims(sums, axis) : sums);
}

enum {
    TOARRAY,
    SAME,
    COPY,
    TRANSPOSE,
    CONJ,
    DIAGONAL,
    DOT,
    MULTIPLY,
    ASTYPE,
    SUM
};

static evi_value *method(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *matrix = arguments[0];
    evcl_dtype dtype = 0;
    int64_t offset = 0;
    bool copies = self->variant == COPY;
    if (matrix->kind != EVI_VALUE_SPARSE)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes a sparse matrix, not %s",
                          evi_value_kind_name(matrix));
    const evcl_csr a = evi_csr_of(m, matrix);
    switch (self->variant) {
    case TOARRAY:
        return evi_sparse_to_dense(m, matrix);
    case TRANSPOSE:
        return evi_sparse_transposed(m, matrix);
    case CONJ:
        return evi_dtype_is_complex(a.data.dtype) ? evi_apply(m, EVI_OP_CONJ, &matrix)
                                                  : converted(m, matrix, 0);
    case DIAGONAL:
        return evi_as_integer(m, arguments[1], "k", &offset)
                   ? evi_result_value(m, evi_csr_diagonal(m->call, &a, offset))
                   : NULL;
    case DOT:
        return evi_sparse_operate(m, EVI_MATMUL, arguments);
    case MULTIPLY:
        return evi_sparse_scaled(m, EVI_OP_MULTIPLY, matrix, arguments[1]);
    case ASTYPE:
        return evi_as_dtype(m, arguments[1], "dtype", &dtype) ? converted(m, matrix, dtype) : NULL;
    case SUM:
        return sum(m, matrix, arguments[1]);
    default:
        return !evi_as_bool(m, arguments[1], "copy", &copies) ? NULL
               : copies                                       ? converted(m, matrix, 0)
                                                              : matrix;
    }
}

#define ANY(keywords) ARGUMENT(ARRAY, keywords)
#define METHOD(name) "sparse.csr_array." name
static const evi_parameter alone[] = {ANY("self"), {0}}, with_other[] = {ANY("self"), ANY("other"), {0}},
                           sources[] = {ANY("arg1"), ANY("?shape"), ANY("dtype"), ANY("copy"), {0}},
                           bands[] = {ANY("diagonals"), ANY("?offsets"), ANY("shape"),
                                      ANY("format"),    ANY("dtype"),    {0}},
                           ones[] = {ANY("m"), ANY("?n"), ANY("k"), ANY("dtype"), ANY("format"), {0}};

const evi_builtin evi_sparse_builtins[] = {
    {"sparse.csr_array|sparse.coo_array", sources, construct, 0},
    {"sparse.csr_matrix|sparse.coo_matrix", sources, construct, OLD_CLASS},
    {"evcl.csr_array_bounded", TAKES(ANY("arg1"), ANY("?shape"), ANY("dtype"), ANY("capacity")), construct,
     BOUNDED},
    {"sparse.diags_array", bands, diagonals, 0},
    {"sparse.diags", bands, diagonals, OLD_CLASS},
    {"sparse.eye_array", ones, make_eye, 0},
    {"sparse.eye", ones, make_eye, OLD_CLASS},
    {"sparse.identity", TAKES(ANY("n"), ANY("?dtype"), ANY("format")), identity, OLD_CLASS},
    {"sparse.kron", TAKES(ANY("A"), ANY("B"), ANY("?format")), combine, 0},
    {"evcl.csr_add_bounded", TAKES(ANY("a"), ANY("b"), ANY("?capacity")), combine, BOUNDED},
    {"sparse.issparse", TAKES(ANY("x")), is_sparse, 0},
    {METHOD("toarray|") METHOD("todense"), alone, method, TOARRAY},
    {METHOD("tocsr|") METHOD("tocoo"), TAKES(ANY("self"), ANY("?copy")), method, SAME},
    {METHOD("copy"), alone, method, COPY},
    {METHOD("transpose"), alone, method, TRANSPOSE},
    {METHOD("conj|") METHOD("conjugate"), alone, method, CONJ},
    {METHOD("diagonal"), TAKES(ANY("self"), ANY("?k")), method, DIAGONAL},
    {METHOD("dot"), with_other, method, DOT},
    {METHOD("multiply"), with_other, method, MULTIPLY},
    {METHOD("astype"), TAKES(ANY("self"), ANY("dtype")), method, ASTYPE},
    {METHOD("sum"), TAKES(ANY("self"), ANY("?axis")), method, SUM},
    {0},
};

/* The passes, as text in and text out, without a device.
 *
 * A statement is `target = term`, or several of those split by commas. Every array is float32. It is written
 * `name[lengths]`, with `+offset` and `/strides` inside the brackets if it needs them. The name t with a
 * number is a temporary; other letters are the caller's. `sum` reduces the last axis, `matmul` takes two
 * arrays, and `sort` and `take` are opaque. Of those `take` can fail. */
#include "graph/passes.h"
#include "support/check.h"

#include <ctype.h>
#include <evcl/evcl.h>

static evi_call call;
static evi_graph graph;
static const char *next;
static evcl_shape loop;

static bool skip_over(const char *text)
{
    next += strspn(next, " ");
    bool found = strncmp(next, text, strlen(text)) == 0;
    next += found ? strlen(text) : 0;
    return found;
}

static int64_t read_number(void)
{
    char *end;
    int64_t number = strtoll(next, &end, 10);
    next = end;
    return number;
}

static evi_operand read_array(void)
{
    skip_over("");
    char name = *next++;
    int buffer = name == 't' ? EVI_FIRST_VIRTUAL_BUFFER + (int)read_number() : name - 'a';
    evcl_shape shape = {0};
    for (skip_over("["); isdigit((unsigned char)*next); skip_over(","))
        shape.dims[shape.ndim++] = read_number();
    evi_operand array = {evi_dense_layout(EVCL_FLOAT32, &shape), buffer};
    array.view.offset = skip_over("+") ? read_number() : 0;
    for (int axis = 0; skip_over(axis ? "," : "/"); axis++)
        array.view.strides[axis] = read_number();
    require(skip_over("]"));
    evi_virtual_buffer *temporary = evi_graph_buffer(&graph, buffer);
    if (temporary && !temporary->bytes)
        temporary->bytes = evcl_nbytes(array.view);
    return array;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static const evi_term *read_term(void)
{
    static const evi_op ops[] = {EVI_OP_ADD, EVI_OP_MULTIPLY, EVI_OP_EXP, EVI_OP_SQRT};
    static const evi_reducer sum = {EVI_REDUCE_SUM, 0, EVCL_FLOAT32, EVCL_FLOAT32, false};
    const evi_term *arguments[2];
    if (skip_over("matmul(")) {
        const evi_operand x = read_array();
        require(skip_over(","));
        const evi_operand y = read_array();
        require(skip_over(")"));
        return evi_term_product(&graph, &x, &y, EVCL_FLOAT32, false, NULL);
    }
    for (size_t i = 0; i <= COUNT(ops); i++) {
        if (!skip_over(i < COUNT(ops) ? evi_op_describe(ops[i])->name : "sum"))
            continue;
        for (int count = 0; skip_over(count ? "," : "("); count++)
            arguments[count] = read_term();
        require(skip_over(")"));
        return i < COUNT(ops) ? evi_term_map(&graph, ops[i], arguments)
                              : evi_term_reduce(&graph, &sum, arguments, 1);
    }
    const evi_operand source =
        isdigit((unsigned char)*next) ? (evi_operand){evcl_int(read_number()), EVI_NO_BUFFER} : read_array();
    require(evi_broadcast_with(&loop, &source.view, &call.error));
    return evi_graph_read(&graph, &source, EVCL_FLOAT32);
}

static void read_statement(void)
{
    static const evi_opaque sort = {.key = "sort", .key_bytes = 4}, take = {.can_fail = true};
    const evi_operand target = read_array();
    require(skip_over("="));
    const evi_opaque *opaque = skip_over("sort(") ? &sort : skip_over("take(") ? &take : NULL;
    if (opaque) {
        const evi_operand source = read_array(), *read = evi_graph_copy(&graph, &source, sizeof source);
        require(skip_over(")"));
        evi_graph_add(&graph, (evi_statement){.opaque = opaque,
                                              .read_count = 1,
                                              .write_count = 1,
                                              .reads = evi_graph_copy(&graph, &read, sizeof(void *)),
                                              .writes = evi_graph_copy(&graph, &(evi_write){.target = target},
                                                                       sizeof(evi_write))});
        return;
    }
    loop = evi_array_shape(&target.view);
    const evi_term *term = read_term();
    evi_graph_reduce(&graph, &target, term, &loop, term->reduces ? 1U << (loop.ndim - 1) : 0);
}

static void write_array(evi_text *text, const evi_operand *array)
{
    const evcl_array *view = &array->view;
    if (array->buffer >= EVI_FIRST_VIRTUAL_BUFFER)
        evi_text_printf(text, "t%d[", array->buffer - EVI_FIRST_VIRTUAL_BUFFER);
    else
        evi_text_printf(text, "%c[", 'a' + array->buffer);
    for (int axis = 0; axis < view->ndim; axis++)
        evi_text_printf(text, "%s%d", axis ? "," : "", (int)view->shape[axis]);
    if (view->offset)
        evi_text_printf(text, "+%d", (int)view->offset);
    for (int axis = 0; !evi_array_is_dense(view) && axis < view->ndim; axis++)
        evi_text_printf(text, "%s%d", axis ? "," : "/", (int)view->strides[axis]);
    evi_text_add(text, "]");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_term(evi_text *text, const evi_term *term)
{
    if (term->kind == EVI_TERM_LOAD)
        write_array(text, term->source);
    else if (term->kind == EVI_TERM_SCALAR)
        evi_text_printf(text, "%d", (int)term->source->view.private_.payload[0]);
    else
        evi_text_add(text, term->kind == EVI_TERM_REDUCE    ? "sum"
                           : term->kind == EVI_TERM_PRODUCT ? "matmul"
                                                            : evi_op_describe(term->op)->name);
    for (int i = 0; i < term->arity; i++) {
        evi_text_add(text, i ? ", " : "(");
        write_term(text, term->arguments[i]);
    }
    evi_text_add(text, term->arity ? ")" : "");
}

static void write_statement(evi_text *text, const evi_statement *statement)
{
    for (int i = 0; i < statement->write_count; i++) {
        evi_text_add(text, i ? ", " : text->length ? "; " : "");
        write_array(text, &statement->writes[i].target);
        evi_text_add(text, !statement->opaque            ? " = "
                           : statement->opaque->can_fail ? " = take("
                                                         : " = sort(");
        if (statement->opaque)
            write_array(text, statement->reads[0]);
        else
            write_term(text, statement->writes[i].term);
        evi_text_add(text, statement->opaque ? ")" : "");
    }
}

/* A NULL `after` is the same as `before`. */
static void expect(bool (*pass)(evi_graph *), const char *before, const char *after)
{
    evi_call_init(&call, "test", NULL);
    evi_graph_begin(&graph, &call);
    for (int i = 0; i < 26; i++)
        require(evi_vector_push(&call.buffers, (evi_call_buffer){0}) && evi_call_add_virtual(&call, 0) >= 0);
    for (next = before; *next; skip_over(";"))
        read_statement();
    require(pass(&graph) && call.commands.count == 0);
    evi_text text = {0};
    for (size_t i = 0; i < graph.statements.count; i++)
        write_statement(&text, &graph.statements.items[i]);
    assert_string_equal(text.length ? text.data : "", after ? after : before);
    evi_text_free(&text);
    evi_graph_release(&graph);
    evi_call_release(&call);
}

TEST(equal_work_is_shared)
{
    expect(evi_pass_share, "t0[4] = exp(a[4]); t1[4] = exp(a[4]); b[4] = add(t0[4], t1[4])",
           "t0[4] = exp(a[4]); t1[4] = t0[4]; b[4] = add(t0[4], t0[4])");
    expect(evi_pass_share, "t0[4] = sort(a[4]); t1[4] = a[4]; t2[4] = sort(t1[4])",
           "t0[4] = sort(a[4]); t1[4] = a[4]; t2[4] = t0[4]");
}

TEST(work_is_not_shared_across_a_write)
{
    expect(evi_pass_share, "t0[4] = exp(a[4]); a[1] = 5; t1[4] = exp(a[4])", NULL);
    expect(evi_pass_share, "t0[4] = sort(a[4]); t0[1+3] = 5; t1[4] = sort(a[4])", NULL);
    expect(evi_pass_share, "a[4] = add(a[4], 1); b[4] = add(a[4], 1)", NULL);
    expect(evi_pass_share, "t0[4] = a[4]; a[4] = b[4]; b[4] = t0[4]", NULL);
}

TEST(dead_work_is_dropped)
{
    expect(evi_pass_prune, "t0[4] = sort(a[4]); t1[4] = exp(t0[4]); b[4] = 1", "b[4] = 1");
    expect(evi_pass_prune, "b[2+1] = exp(a[2]); b[4] = 1", "b[4] = 1");
    expect(evi_pass_prune, "b[4] = exp(a[4]); b[3] = 1", NULL);
    expect(evi_pass_prune, "b[4] = 2; c[2] = b[2+2]; b[4] = 1", NULL);
}

TEST(work_that_can_fail_stays)
{
    expect(evi_pass_prune, "t0[4] = exp(a[4]); t1[4] = take(t0[4])", NULL);
}

TEST(views_go_down_to_the_loads)
{
    expect(evi_pass_inline, "t0[2,3] = add(a[2,3], b[3]); c[3,2] = exp(t0[3,2/1,3])",
           "t0[2,3] = add(a[2,3], b[3]); c[3,2] = exp(add(a[3,2/1,3], b[3,1]))");
    expect(evi_pass_inline, "t0[2,3] = add(a[2,3], b[3]); c[6] = exp(t0[6])",
           "t0[2,3] = add(a[2,3], b[3]); c[2,3] = exp(add(a[2,3], b[3]))");
    expect(evi_pass_inline, "t0[2,3] = add(a[2,3], b[3]); c[4] = exp(t0[4+1])", NULL);
}

TEST(some_values_are_stored)
{
    expect(evi_pass_inline, "t0[4] = exp(a[4]); a[1] = 5; b[4] = sqrt(t0[4])", NULL);
    expect(evi_pass_inline, "t0[512] = exp(a[512]); b[512,512] = add(c[512,512], t0[512])", NULL);
    expect(evi_pass_inline, "t0[4] = exp(a[4]); b[4] = sort(t0[4]); c[4] = sqrt(t0[4])", NULL);
}

TEST(a_result_goes_straight_to_its_place)
{
    expect(evi_pass_retarget, "t0[4] = sort(a[4]); b[4+1/2] = t0[4]; c[2] = t0[2+2]",
           "b[4+1/2] = sort(a[4]); c[2] = b[2+5/2]");
    expect(evi_pass_retarget, "t0[4] = 0; t0[2+1] = a[2]; b[4] = t0[4]", "b[4] = 0; b[2+1] = a[2]");
    expect(evi_pass_retarget, "t0[4] = sort(a[4]); a[4] = t0[4]", NULL);
    expect(evi_pass_retarget, "t0[4] = sort(a[4]); c[4] = b[4]; b[4] = t0[4]", NULL);
    expect(evi_pass_retarget, "t0[4] = sort(a[4]); b[4] = t0[4]; b[1] = 5; c[4] = exp(t0[4])", NULL);
}

TEST(statements_of_one_loop_are_merged)
{
    expect(evi_pass_merge, "a[4] = add(a[4], 1); b[4] = exp(a[4]); a[4] = 7",
           "a[4] = 7, b[4] = exp(add(a[4], 1))");
    expect(evi_pass_merge, "b[4] = exp(a[4]); c[1] = sum(d[8]); e[4] = add(b[4], c[])",
           "c[1] = sum(d[8]); b[4] = exp(a[4]), e[4] = add(exp(a[4]), c[])");
    expect(evi_pass_merge, "b[4] = exp(a[4]); c[4] = b[4+3/-1]", NULL);
    expect(evi_pass_merge, "b[4] = exp(a[4+1]); a[4] = 0", NULL);
}

TEST(maps_join_a_product)
{
    expect(evi_graph_optimise,
           "t0[2,3] = multiply(a[2,3], 2); t1[2,4] = matmul(t0[2,3], b[3,4]); t2[2,4] = add(t1[2,4], c[4]); "
           "d[2,4] = sqrt(t2[2,4])",
           "d[2,4] = sqrt(add(matmul(multiply(a[2,3], 2), b[3,4]), c[4]))");
    expect(evi_graph_optimise,
           "d[2,4] = matmul(a[2,3], b[3,4]); d[2,4] = add(d[2,4], 1); d[2,4] = exp(d[2,4])",
           "d[2,4] = exp(add(matmul(a[2,3], b[3,4]), 1))");
    expect(evi_graph_optimise, "t0[2,4] = matmul(a[2,3], b[3,4]); d[4,2] = add(t0[4,2/1,4], c[2])",
           "d[2,4/1,2] = add(matmul(a[2,3], b[3,4]), c[2,1])");
    expect(evi_graph_optimise, "t0[2,4] = matmul(a[2,3], b[3,4]); d[2,2,2] = add(t0[2,2,2], c[2,1,1])",
           "d[2,4] = add(matmul(a[2,3], b[3,4]), c[2,1])");
}

TEST(a_product_is_computed_once)
{
    expect(evi_graph_optimise, "d[2,4] = matmul(a[2,3], b[3,4]); e[2,4] = exp(d[2,4])", NULL);
    expect(evi_graph_optimise, "t0[2,4] = matmul(a[2,3], b[3,4]); e[2,4] = add(t0[2,4], t0[2,4+3/4,-1])",
           NULL);
    expect(evi_graph_optimise, "t0[2,4] = matmul(a[2,3], b[3,4]); e[5,2,4] = add(t0[2,4], c[5,1,1])", NULL);
    expect(evi_graph_optimise, "t0[2,4] = matmul(a[2,3], b[3,4]); a[1] = 0; e[2,4] = exp(t0[2,4])", NULL);
    expect(evi_graph_optimise, "t0[2,3] = exp(a[2,3]); d[2,4] = matmul(t0[2,3], b[3,4])", NULL);
}

TEST(all_passes_together)
{
    expect(evi_graph_optimise,
           "t0[8] = multiply(a[8], b[8]); t1[8] = multiply(a[8], a[8]); t2[8] = add(t0[8], t1[8]); c[1] = "
           "sum(t2[8])",
           "c[1] = sum(add(multiply(a[8], b[8]), multiply(a[8], a[8])))");
    expect(evi_graph_optimise,
           "t0[2,1] = sum(a[2,3]); t1[2,1] = sqrt(t0[2,1]); b[2,3] = multiply(a[2,3], t1[2,1])",
           "b[2,3] = multiply(a[2,3], sqrt(sum(a[2,3])))");
    expect(evi_graph_optimise, "t0[3,1] = sum(a[3,3]); b[3,3] = multiply(a[3,3], t0[3])", NULL);
    expect(evi_graph_optimise, "t0[4] = b[4]; t1[4] = add(a[4], b[4]); a[4] = t0[4]; b[4] = t1[4]",
           "a[4] = b[4], b[4] = add(a[4], b[4])");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_work_is_shared),
        cmocka_unit_test(work_is_not_shared_across_a_write),
        cmocka_unit_test(dead_work_is_dropped),
        cmocka_unit_test(work_that_can_fail_stays),
        cmocka_unit_test(views_go_down_to_the_loads),
        cmocka_unit_test(some_values_are_stored),
        cmocka_unit_test(a_result_goes_straight_to_its_place),
        cmocka_unit_test(statements_of_one_loop_are_merged),
        cmocka_unit_test(maps_join_a_product),
        cmocka_unit_test(a_product_is_computed_once),
        cmocka_unit_test(all_passes_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Traces as Graphviz graphs and as timelines. */
#include "support/replays.h"
#include "support/system.h"

#define F32 EVCL_FLOAT32

static path file;
static char text[1 << 16];

static void begin_trace(const char *name)
{
    file = path_of("%s/%s", scratch_folder().text, name);
    assert_ok(evcl_trace_begin(ctx, file.text));
}

static void read_trace(void)
{
    size_t bytes;
    char *contents = read_file(file.text, &bytes);
    snprintf(text, sizeof text, "%s", contents);
    free(contents);
    require(bytes < sizeof text);
}

static void end_trace(void)
{
    assert_ok(evcl_trace_end(ctx));
    read_trace();
}

static int occurrences(const char *piece)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, piece)); at++)
        count++;
    return count;
}

/* The number in the name of the graph's node whose label has `operation`. */
static long node_of(const char *operation)
{
    const char *line = strstr(text, operation);
    require(line);
    while (line > text && line[-1] != '\n')
        line--;
    return strtol(line + strcspn(line, "0123456789"), NULL, 10);
}

typedef enum edge {
    NO_EDGE,
    LISTED,
    INFERRED
} edge;

static edge edge_between(const char *from, const char *to)
{
    for (const char *at = text; *at; at += strcspn(at, "\n"), at += *at != '\0') {
        path line = path_of("%.*s", (int)strcspn(at, "\n"), at);
        const char *arrow = strstr(line.text, "->"), *digits = "0123456789";
        if (arrow && strtol(line.text + strcspn(line.text, digits), NULL, 10) == node_of(from) &&
            strtol(arrow + strcspn(arrow, digits), NULL, 10) == node_of(to))
            return strstr(arrow, "dashed") ? INFERRED : LISTED;
    }
    return NO_EDGE;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \n\t");
}

static const char *skip_string(const char *at)
{
    require(*at == '"');
    for (at++; *at != '"'; at += 1 + (*at == '\\'))
        require((unsigned char)*at >= ' ');
    return at + 1;
}

/* Fails unless a JSON value starts here. */
static const char *skip_value(const char *at) /* NOLINT(misc-no-recursion): as deep as the trace, 4 levels */
{
    at = skip_space(at);
    if (*at == '"')
        return skip_space(skip_string(at));
    if (*at != '{' && *at != '[') {
        size_t length = strspn(at, "0123456789+-.eE");
        require(length > 0);
        return skip_space(at + length);
    }
    const char closer = *at == '{' ? '}' : ']';
    if (*skip_space(at + 1) == closer)
        return skip_space(skip_space(at + 1) + 1);
    do {
        if (closer == '}') {
            at = skip_space(skip_string(skip_space(at + 1)));
            require(*at == ':');
        }
        at = skip_value(at + 1);
    } while (*at == ',');
    require(*at == closer);
    return skip_space(at + 1);
}

static void assert_is_timeline(void)
{
    require(*skip_value(text) == '\0' && occurrences("\"traceEvents\"") == 1);
}

/* full -> multiply is listed, and multiply -> subtract inferred. */
static void run_chain(bool waiting_between)
{
    evcl_array x = {0};
    evcl_event gate = waiting_between ? (evcl_event){0} : evcl_gate_create(ctx);
    evcl_event full = evcl_full(q, &x, F32, EVCL_SHAPE(123, 457), evcl_int(1), EVCL_AFTER(gate));
    if (waiting_between)
        assert_finishes(q);
    evcl_multiply(q, &x, x, evcl_int(2), EVCL_AFTER(full));
    if (waiting_between)
        assert_finishes(q);
    evcl_subtract(q, &x, x, evcl_int(1), NULL);
    if (!waiting_between)
        evcl_gate_open(gate);
}

TEST(a_graph_tells_listed_edges_from_inferred_ones)
{
    for (int waiting_between = 0; waiting_between <= 1; waiting_between++) {
        note_case("waiting between: %d", waiting_between);
        evcl_array apart = FLOATS(1, 2);
        begin_trace("chain.dot");
        run_chain(waiting_between);
        evcl_add(q, &apart, apart, evcl_int(1), NULL);
        end_trace();
        require(strncmp(text, "digraph", 7) == 0 && occurrences("{") == occurrences("}"));
        require(occurrences("multiply") == 1 && occurrences("upload") == 0);
        require(edge_between("full", "multiply") == LISTED);
        require(edge_between("multiply", "subtract") == INFERRED);
        require(occurrences("->") == (waiting_between ? 2 : 3));
    }
}

TEST(a_graph_of_an_explicit_queue_has_only_listed_edges)
{
    use_queue(EXPLICIT);
    begin_trace("chain.dot");
    run_chain(true);
    end_trace();
    require(edge_between("full", "multiply") == LISTED && edge_between("multiply", "subtract") == NO_EDGE);
}

TEST(a_timeline_has_names_shapes_lanes_rates_and_arrows)
{
    begin_trace("chain.json");
    run_chain(false);
    end_trace();
    assert_is_timeline();
    require(occurrences("full") && occurrences("multiply") && occurrences("subtract"));
    require(occurrences("(123,457)") >= 3 && occurrences("float32") >= 3 && occurrences("GB/s") >= 3);
    require(occurrences("\"ph\":\"X\"") >= 3 && occurrences("thread_name") && occurrences("lane"));
    require(occurrences("\"ph\":\"s\"") >= 2 && occurrences("\"ph\":\"s\"") == occurrences("\"ph\":\"f\""));
    require(occurrences("\"dur\":-") == 0 && occurrences("\"ts\":-") == 0);
}

TEST(an_empty_timeline_is_well_formed)
{
    begin_trace("empty.json");
    end_trace();
    assert_is_timeline();
}

TEST(a_replay_shows_its_operations)
{
    evcl_array x = FLOATS(1, 2);
    begin_recording();
    evcl_multiply(q, &x, x, evcl_int(2), NULL);
    evcl_sort(q, &x, x, NULL, NULL);
    evcl_subtract(q, &x, x, evcl_int(1), NULL);
    evcl_negative(q, &x, x, NULL);
    evcl_recording *recording = end_recording();
    begin_trace("replay.dot");
    evcl_replay(q, recording, NULL, NULL);
    end_trace();
    require(edge_between("multiply", "sort") != NO_EDGE && edge_between("sort", "fused") != NO_EDGE);
}

TEST(a_trace_begins_and_ends_with_gated_work_in_flight)
{
    for (int in_order = 0; in_order <= 1; in_order++) {
        use_queue(EVCL_PARAMS(queue, .in_order = in_order));
        evcl_array x = FLOATS(1, 2), y = FLOATS(1, 2);
        evcl_event gate = evcl_gate_create(ctx), never = evcl_gate_create(ctx);
        evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
        begin_trace("late.json");
        evcl_event multiply = evcl_multiply(q, &x, x, evcl_int(10), NULL);
        evcl_event left = evcl_subtract(q, &y, y, evcl_int(1), EVCL_AFTER(never));
        assert_held(multiply);
        evcl_gate_open(gate);
        double seconds;
        assert_ok(evcl_device_time(multiply, &seconds));
        end_trace();
        assert_is_timeline();
        require(occurrences("multiply") && occurrences("\"ph\":\"X\"") >= 1);
        assert_held(left);
        evcl_gate_open(never);
        assert_values(x, 20, 30);
        assert_values(y, 0, 1);
    }
}

TEST(destroying_the_context_writes_the_trace)
{
    begin_trace("chain.dot");
    run_chain(false);
    evcl_context_destroy(ctx);
    read_trace();
    require(edge_between("multiply", "subtract") == INFERRED);
}

TEST(bad_paths_and_calls_out_of_turn)
{
    assert_fails(evcl_trace_begin(ctx, path_of("%s/missing/t.json", scratch_folder().text).text),
                 EVCL_ERROR_IO, "missing/t.json");
    assert_fails(evcl_trace_begin(ctx, scratch_folder().text), EVCL_ERROR_IO, "evcl_trace_begin");
    assert_fails(evcl_trace_begin(ctx, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_trace_end(ctx), EVCL_ERROR_ARGUMENT, "evcl_trace_end");
    begin_trace("first.json");
    assert_fails(evcl_trace_begin(ctx, path_of("%s/second.json", scratch_folder().text).text),
                 EVCL_ERROR_ARGUMENT, "evcl_trace_begin");
    end_trace();
    assert_is_timeline();
}

static void exit_with_work_in_flight(void)
{
    use_context(NULL);
    run_chain(false);
    evcl_join(q, EVCL_AFTER(evcl_gate_create(ctx)));
}

static void destroy_then_exit(void)
{
    exit_with_work_in_flight();
    evcl_context_destroy(ctx);
}

static void fail_to_create_a_context(void)
{
    assert_fails(evcl_context_create(&ctx, NULL), EVCL_ERROR_IO, "missing/t.json");
}

TEST(the_environment_traces_a_whole_program)
{
    const char *roles[] = {"destroy_then_exit", "exit_with_work_in_flight"};
    for (size_t i = 0; i < COUNT(roles); i++) {
        note_case("%s", roles[i]);
        file = path_of("%s/run.json", scratch_folder().text);
        assert_child_succeeds(roles[i], path_of("EVCL_TRACE=%s", file.text).text);
        read_trace();
        assert_is_timeline();
        require(occurrences("subtract") && occurrences("\"ph\":\"X\"") >= 3);
    }
    assert_child_succeeds("fail_to_create_a_context",
                          path_of("EVCL_TRACE=%s/missing/t.json", scratch_folder().text).text);
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(exit_with_work_in_flight), ROLE(destroy_then_exit),
                          ROLE(fail_to_create_a_context)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_graph_tells_listed_edges_from_inferred_ones),
        DEVICE_TEST(a_graph_of_an_explicit_queue_has_only_listed_edges),
        DEVICE_TEST(a_timeline_has_names_shapes_lanes_rates_and_arrows),
        DEVICE_TEST(an_empty_timeline_is_well_formed),
        DEVICE_TEST(a_replay_shows_its_operations),
        DEVICE_TEST(a_trace_begins_and_ends_with_gated_work_in_flight),
        DEVICE_TEST(destroying_the_context_writes_the_trace),
        DEVICE_TEST(bad_paths_and_calls_out_of_turn),
        DEVICE_TEST(the_environment_traces_a_whole_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

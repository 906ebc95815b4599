/* Neighbour lists, as molecular dynamics keeps them: for each of many points in a periodic unit cube, the
 * others within a radius. The points are sorted into cells of at least that size, so each only looks at the
 * 27 cells around it.
 *
 *     neighbours [POINTS] */
#include <evcl/evcl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WANTED_NEIGHBOURS = 30 /* on average */
};

/* The points of cell c are p[first[c]:first[c + 1]]. */
static const char *const sort_into_cells =
    "p = random.default_rng(1).random((count, 3), float32)\n"
    "at = minimum((p * side).astype(int32), side - 1)\n"
    "cell = (at[:, 0] * side + at[:, 1]) * side + at[:, 2]\n"
    "order = argsort(cell)\n"
    "p = p[order]\n"
    "first = searchsorted(cell[order], arange(side**3 + 1, dtype=int32))";

static const char *const find_neighbours =
    "const float3 own = vload3(i, p);\n"
    "const int3 home = min(convert_int3(own * side), side - 1);\n"
    "for (int k = 0; k < 27; k++) {\n"
    "    const int3 at = (home + (int3)(k / 9, k / 3 % 3, k % 3) - 1 + side) % side;\n"
    "    const int cell = (at.x * side + at.y) * side + at.z;\n"
    "    for (long j = first[cell]; j < first[cell + 1]; j++) {\n"
    "        float3 d = vload3(j, p) - own;\n"
    "        d -= rint(d);\n"
    "        if (j != i && dot(d, d) < radius * radius)\n"
    "            APPEND_neighbour(j);\n"
    "    }\n"
    "}";

int main(int argc, char **argv)
{
    const int64_t count = argc > 1 ? strtoll(argv[1], NULL, 10) : 200000;
    if (count < 1000 || count > INT32_MAX)
        return fprintf(stderr, "usage: neighbours [POINTS], of which there are 1000 or more\n"), 2;
    const double radius = cbrt(WANTED_NEIGHBOURS / (4 * acos(-1) / 3 * (double)count));
    const evcl_array side = evcl_int((int64_t)(1 / radius));

    evcl_context *ctx;
    evcl_queue *q;
    evcl_list_kernel *search;
    evcl_status status = evcl_context_create(&ctx, NULL);
    if (status == EVCL_OK)
        status = evcl_queue_create(&q, ctx, NULL);
    if (status == EVCL_OK)
        status = evcl_list_kernel_create(
            &search, ctx,
            EVCL_PARAMS(list_kernel, .arguments = "const float *p, const long *first, int side, float radius",
                        .lists = "int neighbour", .body = find_neighbours));
    if (status != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;

    evcl_array p = {0}, first = {0}, summary = {0};
    evcl_lists near = {0};
    evcl_event ready = evcl_eval(q, sort_into_cells,
                                 EVCL_NAMES(evcl_let("count", evcl_int(count)), evcl_let("side", side),
                                            evcl_bind("p", &p), evcl_bind("first", &first)),
                                 NULL, NULL);
    ready = evcl_list_run(q, &near, search, count, EVCL_ARGS(p, first, side, evcl_float(radius)),
                          EVCL_AFTER(ready));
    ready = evcl_eval(q, "lengths = diff(starts); summary = array([min(lengths), max(lengths)])",
                      EVCL_NAMES(evcl_let("starts", near.starts), evcl_bind("summary", &summary)), NULL,
                      EVCL_AFTER(ready));

    int64_t extremes[2] = {0};
    evcl_download(q, extremes, sizeof extremes, summary, EVCL_AFTER(ready));
    status = evcl_finish(q);
    if (status != EVCL_OK)
        fprintf(stderr, "%s\n", evcl_message(q));
    else
        printf("%lld points within %.6f of each other: %lld pairs, from %lld to %lld neighbours each\n",
               (long long)count, radius, (long long)near.values.shape[0] / 2, (long long)extremes[0],
               (long long)extremes[1]);
    evcl_context_destroy(ctx);
    return status != EVCL_OK;
}

/* One block of a transformer: causal self-attention and a feed-forward layer, each after a normalisation and
 * inside a residual connection. The block is one program, and the host checks it in double precision. */
#include <evcl/evcl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEPTH = 64, /* of a head */
    GROWTH = 4  /* of the feed-forward layer */
};

static const char block[] =
    "tokens, width = x.shape\n"
    "c = x - mean(x, axis=1, keepdims=True)\n"
    "n = c / sqrt(mean(c * c, axis=1, keepdims=True) + 1e-5)\n"
    "q, k, v = unstack((n @ w_qkv).reshape(tokens, 3, heads, -1).transpose(1, 2, 0, 3))\n"
    "a = evcl.attention(q, k, v, causal=True)\n"
    "h = x + einsum('htd,hdw->tw', a, w_out.reshape(heads, -1, width))\n"
    "c = h - mean(h, axis=1, keepdims=True)\n"
    "n = c / sqrt(mean(c * c, axis=1, keepdims=True) + 1e-5)\n"
    "y = h + maximum(n @ w_up, 0) @ w_down\n";

typedef struct matrix {
    int rows, columns;
    double *at;
} matrix;

enum {
    X,
    W_QKV,
    W_OUT,
    W_UP,
    W_DOWN,
    INPUTS
};

#define AT(m, row, column) (m).at[(size_t)(row) * (size_t)(m).columns + (size_t)(column)]

static size_t size_of(matrix m)
{
    return (size_t)m.rows * (size_t)m.columns;
}

static matrix zeros(int rows, int columns)
{
    matrix m = {rows, columns, calloc((size_t)rows * (size_t)columns, sizeof(double))};
    if (!m.at) {
        fputs("transformer: out of memory\n", stderr);
        exit(1);
    }
    return m;
}

/* The device gets the same values, since each fits a float. */
static matrix random_matrix(int rows, int columns, double size)
{
    static uint64_t state = 1;
    matrix m = zeros(rows, columns);
    for (size_t i = 0; i < size_of(m); i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        m.at[i] = (float)(size * ((double)(state >> 40) * 0x1p-23 - 1));
    }
    return m;
}

static void add_product(matrix sum, matrix x, matrix y)
{
    for (int i = 0; i < x.rows; i++)
        for (int k = 0; k < x.columns; k++)
            for (int j = 0; j < y.columns; j++)
                AT(sum, i, j) += AT(x, i, k) * AT(y, k, j);
}

static matrix normalise_and_project(matrix x, matrix weights)
{
    matrix normal = zeros(x.rows, x.columns), projected = zeros(x.rows, weights.columns);
    for (int i = 0; i < x.rows; i++) {
        double mean = 0, variance = 0;
        for (int j = 0; j < x.columns; j++)
            mean += AT(x, i, j) / x.columns;
        for (int j = 0; j < x.columns; j++)
            variance += pow(AT(x, i, j) - mean, 2) / x.columns;
        for (int j = 0; j < x.columns; j++)
            AT(normal, i, j) = (AT(x, i, j) - mean) / sqrt(variance + 1e-5);
    }
    add_product(projected, normal, weights);
    free(normal.at);
    return projected;
}

/* One token's result in the head that starts at column `first`. */
static void attend(matrix result, matrix qkv, int token, int first)
{
    const int width = result.columns;
    double total = 0;
    for (int earlier = 0; earlier <= token; earlier++) {
        double score = 0;
        for (int j = first; j < first + DEPTH; j++)
            score += AT(qkv, token, j) * AT(qkv, earlier, width + j);
        const double weight = exp(score / sqrt(DEPTH));
        total += weight;
        for (int j = first; j < first + DEPTH; j++)
            AT(result, token, j) += weight * AT(qkv, earlier, 2 * width + j);
    }
    for (int j = first; j < first + DEPTH; j++)
        AT(result, token, j) /= total;
}

/* Changes in[X] into the block's result. */
static void run_on_host(const matrix *in)
{
    const matrix x = in[X], qkv = normalise_and_project(x, in[W_QKV]), attended = zeros(x.rows, x.columns);
    for (int token = 0; token < x.rows; token++)
        for (int first = 0; first < x.columns; first += DEPTH)
            attend(attended, qkv, token, first);
    add_product(x, attended, in[W_OUT]);
    const matrix hidden = normalise_and_project(x, in[W_UP]);
    for (size_t i = 0; i < size_of(hidden); i++)
        hidden.at[i] = fmax(hidden.at[i], 0);
    add_product(x, hidden, in[W_DOWN]);
    free(qkv.at);
    free(attended.at);
    free(hidden.at);
}

/* `floats` has room for any of the matrices, and gets the result. */
static bool run_on_device(evcl_queue *q, const matrix *in, float *floats)
{
    evcl_array arrays[INPUTS] = {0}, y = {0};
    for (int i = 0; i < INPUTS; i++) {
        for (size_t j = 0; j < size_of(in[i]); j++)
            floats[j] = (float)in[i].at[j];
        evcl_wait(evcl_upload(q, &arrays[i], EVCL_FLOAT32, EVCL_SHAPE(in[i].rows, in[i].columns), floats,
                              size_of(in[i]) * sizeof *floats, NULL));
    }
    evcl_eval(q, block,
              EVCL_NAMES(evcl_bind("y", &y), evcl_let("x", arrays[X]),
                         evcl_let("heads", evcl_int(in[X].columns / DEPTH)), evcl_let("w_qkv", arrays[W_QKV]),
                         evcl_let("w_out", arrays[W_OUT]), evcl_let("w_up", arrays[W_UP]),
                         evcl_let("w_down", arrays[W_DOWN])),
              NULL, NULL);
    evcl_download(q, floats, size_of(in[X]) * sizeof *floats, y, NULL);
    return evcl_finish(q) == EVCL_OK;
}

static int run(evcl_queue *q, int tokens, int heads)
{
    const int width = heads * DEPTH;
    const double size = sqrt(3.0 / width); /* which keeps the variance of a layer's input */
    matrix in[INPUTS];
    in[X] = random_matrix(tokens, width, 1);
    in[W_QKV] = random_matrix(width, 3 * width, size);
    in[W_OUT] = random_matrix(width, width, size);
    in[W_UP] = random_matrix(width, GROWTH * width, size);
    in[W_DOWN] = random_matrix(GROWTH * width, width, size / sqrt(GROWTH));
    float *floats = calloc(size_of(in[X]) + size_of(in[W_UP]), sizeof *floats);
    bool right = floats && run_on_device(q, in, floats);
    if (right) {
        double error = 0, norm = 0;
        run_on_host(in);
        for (size_t i = 0; i < size_of(in[X]); i++) {
            error += pow(floats[i] - in[X].at[i], 2);
            norm += pow(in[X].at[i], 2);
        }
        right = sqrt(error / norm) < 1e-5;
        printf("%d tokens, %d heads: %s, with a relative error of %.1e\n", tokens, heads,
               right ? "right" : "WRONG", sqrt(error / norm));
    } else {
        fprintf(stderr, "transformer: %s\n", floats ? evcl_message(q) : "out of memory");
    }
    free(floats);
    for (int i = 0; i < INPUTS; i++)
        free(in[i].at);
    return !right;
}

static int read_count(const char *text, int most)
{
    char *end;
    const long count = strtol(text, &end, 10);
    return *end || count < 1 || count > most ? 0 : (int)count;
}

int main(int argc, char **argv)
{
    const int tokens = argc == 3 ? read_count(argv[1], 16384) : 200,
              heads = argc == 3 ? read_count(argv[2], 64) : 4;
    if ((argc != 1 && argc != 3) || !tokens || !heads)
        return fputs("usage: transformer [TOKENS HEADS], with up to 16384 tokens and 64 heads\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    int result = 1;
    if (evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK)
        result = run(q, tokens, heads);
    else
        fprintf(stderr, "transformer: %s\n", evcl_message(NULL));
    evcl_context_destroy(ctx);
    return result;
}

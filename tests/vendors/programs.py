"""Programs that between them reach each kind of kernel of the GPU schedule, at the sizes that users bring."""

from typing import NamedTuple


class Program(NamedTuple):
    text: str  # of the arrays x and y
    shape: tuple[int, ...]  # of both
    dtypes: str = "float32"
    quick: bool = False  # with its first dtype
    hot: bool = True  # so that it must not spill
    count: int = 0  # what the device answers, if the program waits to learn a length


LONG, SQUARE, ROWS, IMAGES = (1 << 24,), (4096, 4096), (65536, 256), (32, 64, 56, 56)
SIZES = "float32 uint8 float16 float64 complex128"
FLOATS = "float32 float16 float64"
FIELDS = "float32 float64 complex64"
MATRIX = "n = x.size // 64; A = sparse.csr_array((x, astype(y, int32), 64 * arange(n + 1, dtype=int32)), (n, n)); "

PROGRAMS = [
    Program("z = x * 2 + y", LONG, SIZES + " bfloat16 int64"),
    Program("z = x[1:] + y[:-1]", LONG, "float32 uint8 float16"),
    Program("z = x[::3] // y[::-3]", LONG, "int32 int64"),
    Program("z = exp(x) * tanh(y) + log(x) / sqrt(y)", LONG, FLOATS),
    Program("z = sin(x) + x ** y", LONG, FIELDS, hot=False),
    Program("z = special.erfinv(x) + special.i0(y) + special.gammaln(x)", LONG, hot=False),
    Program("z = x + y[0]", (1 << 22, 3)),
    Program("z = x[:, :1] * y[:1]", SQUARE),
    Program("z = x[1:-1, 1:-1] + x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2]", SQUARE, "float32 float64"),
    Program("z = x.T + y", SQUARE, SIZES, quick=True),
    Program("z = sum(x)", LONG, SIZES, quick=True),
    Program("z = argmax(x, axis=1)", SQUARE, "float32 float64"),
    Program("z = var(x)", LONG, "float32 float64"),
    Program("z = sum(x, axis=0)", SQUARE, SIZES),
    Program("z = argmax(x, axis=0)", SQUARE, "float32 int8"),
    Program("z = sum(x, axis=1)", (1 << 22, 3)),
    Program("z = sum(x, axis=0)", (1 << 22, 3)),
    Program("e = exp(x - max(x, 1, keepdims=True)); z = e / sum(e, 1, keepdims=True)", SQUARE, FLOATS, quick=True),
    Program("z = (x - mean(x, 1, keepdims=True)) / std(x, 1, keepdims=True)", ROWS, FLOATS),
    Program("z = x / sum(x, 1, keepdims=True)", (1 << 20, 5)),
    Program("z = cumulative_sum(x)", LONG, "float32 int32 float64 complex64", quick=True),
    Program("z = cumulative_sum(x, axis=0)", (5, 1 << 20)),
    Program("z = cumulative_sum(x, axis=0)", (1 << 22, 3), "float32 int32 float64"),
    Program("z = cumulative_sum(x, axis=0)", (1 << 20, 20), "float32 float64"),
    Program("z = cumulative_sum(x, axis=1)", (1 << 21, 8)),
    Program("z = sum(exp(-sum((x[:, None] - y) ** 2, 2)))", (16384, 3)),
    Program("z = sum(exp(-sum((x[:, None] - y) ** 2, 2)), 1)", (16384, 2)),
    Program("z = unique_counts(x)[1]", LONG, "int32 int64", count=1 << 16),
    Program("z = evcl.unique_counts_bounded(x)[1]", LONG, "int32", hot=False),  # its segmented scan spills
    Program("z = evcl.select_by_mask_bounded(x, x > 3)[0]", LONG, "float32 int64"),
    Program("z = sort(x)", LONG, "float32 uint8 int64", quick=True),
    Program("z = argsort(x, stable=True)", LONG, "float32 int64"),
    Program("z = evcl.sort_by_key(x, y)[1]", LONG, "float32 int64"),
    Program("z = argsort(x, axis=1)", ROWS, "float32 int64"),
    Program("z = sort(x, axis=1)", (4096, 3000)),
    Program("z = sort(x, axis=1)", (1 << 22, 3), "float32 float64"),
    Program("z = sort(x, axis=0)", (3, 1 << 22)),
    Program("z = argsort(x, axis=1)", (1 << 21, 8), "float32 int64"),
    Program("z = sort(x, axis=0)", (8, 1 << 21), "float32 float64"),
    Program("z = sort(x, axis=1)", (1 << 20, 16), "float32 uint8"),
    Program("z = evcl.sort_by_key(x, y, axis=0)[1]", (16, 1 << 20)),
    Program("z = median(x)", LONG, "float32 float64"),
    Program("z = median(x, axis=1)", SQUARE),
    Program("z = median(x, axis=1)", (1 << 20, 9)),
    Program("z = searchsorted(x, y)", LONG),
    Program("z = histogram(x, y[:257], weights=y)[0] + histogram(x, y[:257])[0]", LONG),
    Program("z = take(x, astype(y, int32))", LONG),
    Program("z = x + 1; evcl.scatter_add(z, astype(y, int32), x)", LONG, FLOATS),
    Program("z = x + 1; z[astype(y, int32)] = x", LONG),
    Program("z = random.default_rng(1).permutation(x)", LONG),
    Program("z = evcl.random_uniform(evcl.random_seed(5), x.shape, x.dtype)", LONG),
    Program("z = evcl.random_integers(evcl.random_seed(5), -3, 9, x.shape, x.dtype)", LONG, "int64 int32"),
    Program("z = random.default_rng(1).standard_normal(x.shape, x.dtype)", LONG, "float32 float64"),
    Program("z = random.default_rng(1).gamma(x)", LONG, hot=False),
    Program("z = x @ y", SQUARE, "float16 float32 bfloat16 int8 int32 float64 complex64 complex128", quick=True),
    Program("z = x.T @ y[:, 1:]", SQUARE, "float32 float16"),
    Program("z = x @ y", (256, 256), "float32 float16"),
    Program("z = x @ y", (4096, 16, 16)),
    Program("z = x @ y[0]", SQUARE),
    Program("z = evcl.convolve(x, y[:5, :5], 'same', 'wrap')", SQUARE, "float32 float64"),
    Program("z = evcl.convolve_adjoint(x, y[:3, :5], 'same', 'clamp')", SQUARE),
    Program("z = evcl.attention(x, y, y, causal=True)", (8, 8, 2048, 64), "float32 float16"),
    Program("z = evcl.attention(x, y, y)", (8, 8, 2048, 128), "float16"),
    Program("z = evcl.conv2d(x, y[..., :3, :3], padding=1)", IMAGES, "float32 float16"),
    Program("z = evcl.conv2d(x, y[:1, :, :3, :3], padding=1)", IMAGES),
    Program("z = evcl.conv2d_weight_gradient(x[:, :1], y[:, :2], (1, 2, 3, 3), padding=1)", IMAGES),
    Program("z = evcl.max_pool2d(x, 3, 2, 1)", IMAGES),
    Program("z = fft.fft(x)", SQUARE, "complex64 complex128"),
    Program("z = fft.rfft(x)", (4096, 1000)),
    Program("z = fft.fft(x, axis=0)", (1009, 512), "complex64", hot=False),
    Program("z = linalg.solve(x, y)", (4096, 16, 16), FIELDS),
    Program("z = linalg.cholesky(x)", (4096, 16, 16), FIELDS),
    Program("z = linalg.solve(x, y) + linalg.cholesky(x)", (1024, 40, 40), "float32 complex128"),
    Program("z = linalg.qr(x)[0]", (4096, 16, 16), FIELDS),
    Program("z = linalg.svd(x)[0]", (4096, 16, 16), FIELDS),
    Program("z = linalg.solve(x, y)", (1024, 1024)),
    Program("z = linalg.qr(x)[0]", (16384, 128)),
    Program("z = linalg.lu_factor(x)[0]", (16384, 128)),
    Program("z = linalg.svd(x)[0]", (64, 128, 128)),
    Program(MATRIX + "z = A @ x[:n]", LONG, "float32 float64"),
    Program(MATRIX + "z = A @ x.reshape(-1, 64)", LONG),
    Program(MATRIX + "z = sparse.linalg.gmres(A, x[:n])[0]", LONG),
]

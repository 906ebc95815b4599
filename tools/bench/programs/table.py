"""The programs. Each is one text that evcl, NumPy, PyTorch and JAX all run."""

from collections.abc import Iterator
from dataclasses import dataclass

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Input:
    shape: Shape
    dtype: str = "float32"
    positive: bool = False
    below: int = 0  # for indices
    scale: float = 1


@dataclass(frozen=True)
class Program:
    name: str
    text: str
    inputs: dict[str, Input]
    outputs: tuple[str, ...] = ("r",)
    calls: int = 1  # for each timing


def program(name: str, text: str, outputs: str = "r", calls: int = 1, **inputs: Shape | Input) -> Program:
    described = {key: given if isinstance(given, Input) else Input(given) for key, given in inputs.items()}
    return Program(name, text, described, tuple(outputs.split()), calls)


def softmax(x: str, axis: int) -> str:
    return f"e = exp({x} - max({x}, axis={axis}, keepdims=True)); p = e / sum(e, axis={axis}, keepdims=True)"


def shifted(u: str, *shifts: int, margin: int = 1) -> str:
    return u + "[" + ", ".join(f"{margin + shift}:{shift - margin or ''}" for shift in shifts) + "]"


def laplacian(u: str, axes: int = 2) -> str:
    steps = [[step * (k == axis) for k in range(axes)] for axis in range(axes) for step in (1, -1)]
    return "(" + " + ".join(shifted(u, *step) for step in steps) + f" - {2 * axes} * {shifted(u, *[0] * axes)})"


def periodic(u: str, axes: int = 2) -> str:
    rolls = [f"roll({u}, {step}, {axis})" for axis in range(axes) for step in (1, -1)]
    return "(" + " + ".join(rolls) + f" - {2 * axes} * {u})"


def rows(n: int) -> Iterator[Program]:
    for length in (10, 1024, 50257):
        yield program(f"softmax_{length}", softmax("x", 1), "p", x=(n // length, length))
    yield program("softmax_few_rows", softmax("x", 1), "p", x=(4, n // 4))
    yield program("softmax_columns", softmax("x", 0), "p", x=(512, n // 512))
    norm = "d = x - mean(x, axis={0}, keepdims=True); r = d / sqrt(mean(d * d, axis={0}, keepdims=True) + 1e-5) * g + b"
    yield program("layer_norm", norm.format(1), x=(n // 1024, 1024), g=(1024,), b=(1024,))
    channels: dict[str, Shape] = {"x": (n // 64 // 3136, 64, 56, 56), "g": (64, 1, 1), "b": (64, 1, 1)}
    yield program("instance_norm", norm.format((2, 3)), "r", 1, **channels)
    yield program("batch_norm", norm.format((0, 2, 3)), "r", 1, **channels)
    text = "h = x + y; r = h / sqrt(mean(h * h, axis=1, keepdims=True) + 1e-6) * g"
    yield program("rms_norm", text, "r h", x=(n // 5120, 5120), y=(n // 5120, 5120), g=(5120,))
    text = "low = min(x, axis=1, keepdims=True); r = (x - low) / (max(x, axis=1, keepdims=True) - low)"
    yield program("min_max_scaling", text, x=(n // 300, 300))
    text = (
        "m = max(x, axis=1, keepdims=True); z = x - m - log(sum(exp(x - m), axis=1, keepdims=True));"
        "loss = -mean(sum(z * t, axis=1)); r = exp(z) - t"
    )
    yield program("cross_entropy", text, "r loss", x=(n // 1024, 1000), t=Input((n // 1024, 1000), positive=True))


def maps(n: int) -> Iterator[Program]:
    text = "m2 = 0.9 * m + 0.1 * g; v2 = 0.999 * v + 0.001 * g * g; r = w - 0.001 * m2 / (sqrt(v2) + 1e-8)"
    yield program("adam", text, "r m2 v2", w=(n,), g=(n,), m=(n,), v=Input((n,), positive=True))
    yield program("gelu", "r = 0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x**3)))", x=(n,))
    text = "a2 = (a + b) * 0.5 / k; b2 = a * 0.75; r = f + a2 * b2 + a2 * a2; k2 = sqrt(sum(a2 * b2))"
    small = Input((10000,), positive=True)
    yield program("recurrence", text, "r a2 b2 k2", 100, a=small, b=small, f=small, k=Input((1,), positive=True))


def stencils(side: int, cube: int) -> Iterator[Program]:
    plane, space = (side, side), (cube, cube, cube)
    yield program("five_points", f"r = {shifted('u', 0, 0)} + 0.2 * {laplacian('u')}", u=plane)
    yield program("cubed_five_points", f"d = u**3; r = {laplacian('d')}", u=plane)
    yield program("biharmonic", f"w = {laplacian('u')}; r = u[2:-2, 2:-2] - 0.02 * {laplacian('w')}", u=plane)
    box = [shifted("u", i, j, margin=2) for i in range(-2, 3) for j in range(-2, 3)]
    yield program("box_5x5", f"r = ({' + '.join(box)}) * 0.04", u=plane)
    yield program("seven_points", f"r = {shifted('u', 0, 0, 0)} + 0.1 * {laplacian('u', 3)}", u=space)
    box = [shifted("u", i, j, k) for i in (-1, 0, 1) for j in (-1, 0, 1) for k in (-1, 0, 1)]
    yield program("box_3x3x3", f"r = ({' + '.join(box)}) * 0.037", u=space)
    text = f"r = 2 * {shifted('u', 0, 0, 0)} - {shifted('w', 0, 0, 0)} + {shifted('c', 0, 0, 0)} * {laplacian('u', 3)}"
    odd = Input((cube // 2 + 1, cube // 2 + 45, cube - 9), "float64")
    yield program("wave_3d_float64", text, u=odd, w=odd, c=odd)
    yield program("periodic", f"r = u + 0.2 * {periodic('u')}", u=plane)
    yield program("periodic_3d", f"r = u + 0.1 * {periodic('u', 3)}", u=space)
    text = f"g = u * v * v; r = u + 0.16 * {periodic('u')} - g + 0.03 * (1 - u); s = v + 0.08 * {periodic('v')} + g"
    yield program("gray_scott", text, "r s", u=plane, v=plane)


def pairs(points: int, many: int) -> Iterator[Program]:
    apart = "d = x[:, None, :] - c[None, :, :]; s = sum(d * d, axis=2)"
    for axes in (3, 5):
        text = (
            "d = x[None, :, :] - x[:, None, :]; s = sum(d * d, axis=2) + 0.01;"
            "r = sum(d * (m[None, :] / (s * sqrt(s)))[:, :, None], axis=1)"
        )
        yield program(f"n_body_{axes}d", text, x=(points, axes), m=Input((points,), positive=True))
    yield program("nearest_centre", f"{apart}; r = min(s, axis=1)", x=(many, 32), c=(64, 32))
    yield program("nearest_code", f"{apart}; r = min(s, axis=1)", x=(points, 100), c=(1000, 100))
    yield program("density_2d", f"{apart}; r = mean(exp(-0.5 * s), axis=1)", x=(points, 2), c=(points, 2))
    yield program("density_10d", f"{apart}; r = mean(exp(-0.5 * s), axis=1)", x=(points, 10), c=(points, 10))
    yield program("pair_energy", f"{apart}; r = sum(1 / sqrt(s + 1))", x=(points, 5), c=(points, 5))
    yield program("distances", f"{apart}; r = sqrt(s)", x=(points // 2, 16), c=(points // 2, 16))


def index_maps(n: int) -> Iterator[Program]:
    count = n // 1024
    ids = Input((count, 32), "int64", below=50000)
    yield program("embedding_bag", "r = mean(table[ids], axis=1)", table=(50000, 128), ids=ids)
    ends = Input((n // 16,), "int64", below=count)
    yield program("edge_lengths", "d = x[i] - x[j]; r = sqrt(sum(d * d, axis=1))", x=(count, 3), i=ends, j=ends)
    yield program("edge_scores", "r = sum(x[i] * x[j], axis=1)", x=(count, 64), i=ends, j=ends)
    text = "r = x * c + concatenate((-x[:, 64:], x[:, :64]), axis=1) * s"
    yield program("rotary", text, x=(n // 128, 128), c=(128,), s=(128,))
    yield program("joined", "r = tanh(concatenate((a, b), axis=1))", a=(count, 700), b=(count, 324))
    yield program("tiled", "r = x * tile(w, (32, 4))", x=(count, 1024), w=(count // 32, 256))


def products(side: int, heads: int) -> Iterator[Program]:
    text = "h = maximum(x @ w1 + b1, zero); r = h @ w2 + b2"
    zero = Input((1,), scale=0)
    yield program(
        "two_layers", text, x=(side, 1024), w1=(1024, side), b1=(side,), w2=(side, 1024), b2=(1024,), zero=zero
    )
    text = f"s = q @ k.mT * 0.125; {softmax('s', -1)}; r = p @ v"
    for name, shape in (("attention", (heads, 1024, 64)), ("attention_short", (heads, 12, 197, 80))):
        yield program(name, text, q=shape, k=shape, v=shape)
    text = "h = tanh(w1 @ x); o = tanh(w2 @ h); d = (o - y) * (1 - o * o); r = w2 - 0.01 * d @ h.mT"
    for dtype in ("float32", "float64"):
        square = Input((side, side), dtype)
        yield program(f"product_{dtype}", "r = a @ b", a=square, b=square)
    small = Input((10, 100, 100), scale=0.1)
    yield program("small_networks", text, "r", 100, w1=small, w2=small, x=small, y=small)


def signals(n: int) -> Iterator[Program]:
    text = "z = fft.ifft(s[None, :] * conj(t)); r = max(abs(z), axis=1)"
    yield program("matched_filter", text, s=Input((65536,), "complex64"), t=Input((n // 2**17, 65536), "complex64"))


def programs(for_gpu: bool) -> list[Program]:
    n = 2**26 if for_gpu else 2**23
    return [
        *rows(n),
        *maps(n),
        *(stencils(8192, 512) if for_gpu else stencils(2048, 160)),
        *(pairs(16384, 2**19) if for_gpu else pairs(2048, 2**15)),
        *index_maps(n),
        *signals(n),
        *(products(4096, 64) if for_gpu else products(1024, 4)),
    ]

"""Every function of the Array API standard 2025.12, with each of its keywords, against NumPy."""

import re
import unittest

import expressions
import numpy as np
import one_liners
import support

OF_FLOATS = """abs acos acosh asin asinh atan atanh ceil conj cos cosh exp expm1 floor imag isfinite isinf isnan log
    log1p log2 log10 negative positive real reciprocal round sign signbit sin sinh square sqrt tan tanh trunc"""
OF_TWO_FLOATS = """add atan2 copysign divide equal floor_divide greater greater_equal hypot less less_equal logaddexp
    maximum minimum multiply nextafter not_equal pow remainder subtract"""
OF_TWO_INTEGERS = """bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor logical_and logical_or
    logical_xor"""
TRANSFORMS = "fft ifft rfft irfft hfft ihfft"

CALLS = """
    arange(1, stop=9, step=2, dtype=float32, device=v.device)
    asarray(v, dtype=float64, device=v.device, copy=True)
    empty((2, 3), dtype=int8, device=v.device).shape
    empty_like(v, dtype=int8, device=v.device).shape
    eye(3, 4, k=1, dtype=int8, device=v.device)
    from_dlpack(v, device=v.device, copy=True)
    full((2,), fill_value=3, dtype=int8, device=v.device)
    full_like(v, fill_value=3, dtype=int8, device=v.device)
    linspace(0, 1, num=4, dtype=float32, device=v.device, endpoint=False)
    meshgrid(v, w, indexing='ij')
    ones(shape=(2, 3), dtype=int8, device=v.device)
    ones_like(v, dtype=int8, device=v.device)
    tril(t, k=1)
    triu(t, k=-1)
    zeros(shape=3, dtype=int8, device=v.device)
    zeros_like(v, dtype=int8, device=v.device)
    astype(v, int8, copy=False, device=v.device)
    can_cast(int8, int16)
    finfo(float32).smallest_normal
    iinfo(int8).min
    isdtype(dtype=float32, kind=('integral', 'real floating'))
    result_type(v, int64, 1j) == complex128
    bitwise_invert(k)
    logical_not(mask)
    clip(v, min=-0.5, max=w)
    take(m, n % 6 - 3, axis=0)
    take_along_axis(m, argsort(m), axis=-1)
    matmul(m, m.mT)
    matrix_transpose(t)
    tensordot(t, t, axes=((0, 2), (0, 2)))
    vecdot(c, c, axis=-2)
    broadcast_arrays(m, v)
    broadcast_shapes((3, 1), (4,))
    broadcast_to(v, shape=(2, 40))
    concat((m, m), axis=None)
    expand_dims(v, axis=(0, -1))
    flip(t, axis=(0, 2))
    moveaxis(t, (0, 1), (2, 0))
    permute_dims(t, axes=(-1, 0, 1))
    repeat(m, n, axis=1)
    reshape(t, shape=(-1, 6), copy=True)
    roll(t, shift=(1, 2), axis=(0, 2))
    squeeze(t[:1], axis=(0,))
    stack((v, v), axis=-1)
    tile(v, (2, 2))
    unstack(t, axis=1)
    argmax(m, axis=0, keepdims=True)
    argmin(m, axis=0, keepdims=True)
    count_nonzero(k, axis=(0,), keepdims=True)
    nonzero(k)
    searchsorted(v, 0.5, side='right', sorter=argsort(v))
    where(mask, v, 0)
    isin(n, k, invert=True)
    unique_all(n).inverse_indices
    sort(unique_counts(n).counts)
    unique_inverse(k).inverse_indices.shape
    sort(unique_values(n))
    argsort(k, axis=0, stable=True)
    sort(k, axis=0, stable=False)
    cumulative_prod(m, axis=0, dtype=float64, include_initial=True)
    cumulative_sum(m, axis=1, dtype=float64, include_initial=True)
    max(m, axis=(0,), keepdims=True)
    mean(m, axis=(0,), keepdims=True)
    min(m, axis=(0,), keepdims=True)
    prod(m, axis=(0,), dtype=float64, keepdims=True)
    std(m, axis=(0,), correction=0.5, keepdims=True)
    sum(m, axis=(0,), dtype=float64, keepdims=True)
    var(m, axis=(0,), correction=1, keepdims=True)
    all(k, axis=(0,), keepdims=True)
    any(k, axis=(0,), keepdims=True)
    diff(m, axis=0, n=2, prepend=m, append=m[:1])
    (e, inf, nan, pi, newaxis is None, __array_api_version__ == '2025.12')
    (m.T, t.mT, t.ndim, t.shape, t.size, m.dtype == float32, m.to_device(m.device), m.__array_namespace__().pi)
    linalg.cholesky(d @ d.T, upper=True)
    linalg.cross(t, t[:, ::-1], axis=-3)
    linalg.det(d[:, :6])
    linalg.diagonal(t, offset=1)
    sort(abs(linalg.eig(d[:, :6]).eigenvalues)), linalg.eig(d[:, :6]).eigenvectors.shape
    sort(abs(linalg.eigvals(d[:, :6])))
    linalg.eigh(d @ d.T).eigenvalues, abs(linalg.eigh(d @ d.T).eigenvectors)
    linalg.eigvalsh(d @ d.T)
    linalg.inv(d[:, :6])
    linalg.matmul(d, d.T)
    linalg.matrix_norm(d, keepdims=True, ord='nuc')
    linalg.matrix_power(d[:, :6], -2)
    linalg.matrix_rank(d, rtol=0.8)
    linalg.matrix_transpose(t)
    linalg.outer(u, w)
    linalg.pinv(d, rtol=1e-9)
    abs(linalg.qr(d.T, mode='complete').R), linalg.qr(d.T).Q.shape
    linalg.slogdet(d[:, :6]).sign, linalg.slogdet(d[:, :6]).logabsdet
    linalg.solve(d[:, :6], d)
    linalg.svd(d, full_matrices=False).S, linalg.svd(d).U.shape, linalg.svd(d).Vh.shape
    linalg.svdvals(d)
    linalg.tensordot(d, d.T, axes=1)
    linalg.trace(t, offset=1, dtype=float64)
    linalg.vecdot(d, d, axis=-2)
    linalg.vector_norm(t, axis=(0, 2), keepdims=True, ord=-inf)
    fft.fftfreq(5, d=0.5, device=v.device)
    fft.rfftfreq(5, d=0.5, device=v.device)
    fft.fftshift(t, axes=(0, 2))
    fft.ifftshift(t, axes=1)
"""
CALLS += "\n".join(
    [f"{name}(w)" for name in OF_FLOATS.split()]
    + [f"{name}(w, u), {name}(w, 2)" for name in OF_TWO_FLOATS.split()]
    + [f"{name}(k, n), {name}(1, n)" for name in OF_TWO_INTEGERS.split()]
    + [f"fft.{name}(d, n=8, axis=0, norm='ortho')" for name in TRANSFORMS.split()]
    + [f"fft.{name}n(d, s=(8, 4), axes=(1, 0), norm='forward')" for name in TRANSFORMS.split()[:4]]
)

# What NumPy lacks, with its equivalent there.
BEYOND_NUMPY = {
    "sort(k, descending=True)": "-sort(-k)",
    "argsort(k, descending=True, stable=True)": "argsort(-k, stable=True)",
    "fft.fftfreq(4, dtype=float32)": "fft.fftfreq(4).astype(float32)",
    "fft.rfftfreq(4, dtype=float32)": "fft.rfftfreq(4).astype(float32)",
}


class Standard(one_liners.TestCase):
    def test_each_call_is_taken(self):
        """The unknown name comes last, and keeps anything from compiling."""
        for line in [*one_liners.lines(CALLS), *BEYOND_NUMPY]:
            self.assert_refused(line + "; nosuchname", "unknown name 'nosuchname'", **one_liners.operands_of(line))

    @unittest.skipUnless(support.FULL, "only in a full run")
    def test_values(self):
        self.check_table(CALLS.replace("__array_api_version__ == '2025.12'", "0"), 1000)
        for ours, numpys in BEYOND_NUMPY.items():
            inputs = one_liners.operands_of(ours)
            expected = expressions.with_numpy(f"z = {numpys}", inputs, ["z"])["z"]
            self.assert_same(expressions.with_evcl(f"z = {ours}", inputs, ["z"])["z"], expected)

    def test_the_calls_cover_numpys_modules(self):
        """NumPy's linalg and fft have all of the standard's functions, and these few more."""
        more = "LinAlgError cond lstsq multi_dot norm tensorinv tensorsolve fft2 ifft2 rfft2 irfft2".split()
        for module in ("linalg", "fft"):
            called = set(re.findall(rf"{module}\.(\w+)\(", CALLS))
            self.assertEqual(called, set(getattr(np, module).__all__) - set(more))

    def test_inspection(self):
        self.assert_agrees(
            """import numpy as np
info = np.__array_namespace_info__()
can, usual = info.capabilities(), info.default_dtypes(device=info.default_device())
z = [can['boolean indexing'], can['data-dependent shapes'], len(can), len(info.devices()), len(info.dtypes())]
z += [usual['real floating'] == np.float64, usual['indexing'] == np.int64, len(usual)]
z += [np.dtype(d).itemsize for d in info.dtypes(kind=('bool', 'complex floating')).values()]
"""
        )
        text = "z = ones((1,) * __array_namespace_info__().capabilities()['max dimensions'])"
        self.assertEqual(expressions.with_evcl(text, {}, ["z"])["z"].ndim, 16)
        self.assert_refused(text + "[None]", "16")


if __name__ == "__main__":
    unittest.main()

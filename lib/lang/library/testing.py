"""numpy.testing's comparisons, which fail the program."""

import numpy as np


def _expect(good, actual, desired, relation, message):
    shapes = np.shape(actual), np.shape(desired)
    _require(shapes[0] == shapes[1] or () in shapes, f"the shapes {shapes[0]} and {shapes[1]} differ. {message}")
    if not np.all(good):
        raise AssertionError(f"{np.sum(~good)} of {good.size} elements are not {relation}. {message}")


@named("testing.assert_allclose")
def assert_allclose(actual, desired, rtol=1e-7, atol=0, equal_nan=True, err_msg=""):
    _expect(np.isclose(actual, desired, rtol, atol, equal_nan), actual, desired, "close", err_msg)


@named("testing.assert_array_equal|testing.assert_equal")
def assert_array_equal(actual, desired, err_msg=""):
    _expect(np.equal(actual, desired) | (np.isnan(actual) & np.isnan(desired)), actual, desired, "equal", err_msg)


@named("testing.assert_array_almost_equal")
def assert_array_almost_equal(actual, desired, decimal=6, err_msg=""):
    np.testing.assert_allclose(actual, desired, 0, 1.5 * 10.0**-decimal, err_msg=err_msg)


@named("testing.assert_almost_equal")
def assert_almost_equal(actual, desired, decimal=7, err_msg=""):
    np.testing.assert_array_almost_equal(actual, desired, decimal, err_msg)


@named("testing.assert_array_less")
def assert_array_less(x, y, err_msg=""):
    _expect(np.less(x, y) | (np.isnan(x) & np.isnan(y)), x, y, "less", err_msg)

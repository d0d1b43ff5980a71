import numpy as np
import pytest
from numpy.testing import assert_allclose

from learning import Encoding

NAMES = ["complex", "quaternion", "octonion"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 9])
def test_values_become_unit_neurons_and_come_back(name, channels):
    encoding = Encoding.named(name, channels)
    values = np.random.default_rng(0).random((5, 11 * channels), np.float32)
    values[0], values[1] = 0, 1
    neurons = encoding.encode(values)
    assert_allclose(np.linalg.norm(neurons, axis=-1), 1, atol=1e-6)
    assert_allclose(encoding.decode(neurons, values.shape[1]), values, atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_the_overlap_with_black_falls_all_the_way_to_white(name):
    encoding = Encoding.named(name, 3)
    ramp = encoding.encode(np.linspace(0, 1, 256)[:, None].repeat(encoding.group, axis=1))[:, 0]
    assert np.all(np.diff(ramp @ ramp[0]) < 0)
    assert ramp[-1] @ ramp[0] == pytest.approx(-1)


def test_a_colour_is_its_stereographic_quaternion():
    colour = np.array([1.0, 0.25, 0.5])
    p = (2 * colour - 1) / np.sqrt(3)
    expected = np.array([1 - p @ p, *(2 * p)]) / (1 + p @ p)
    assert_allclose(Encoding.named("quaternion", 3).encode(colour), [expected])

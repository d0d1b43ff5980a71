"""The scans and the network of a default bank, against plain numpy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from learning import Effort, Index, Layout, Recaller
from learning.recall import arithmetic, scans, settling
from learning.recall.lanes import LANES, LARGEST_CAP
from learning.recall.trust import Damage, weighed

F = np.float32


def nearest(costs, keys, allowed, count):
    order = [np.lexsort((keys, row)) for row in costs]
    return np.array([row[allowed[row]][:count] for row in order])


@pytest.mark.parametrize("count", [5, 64, 700])
def test_the_scan_of_codes_finds_the_nearest_allowed_and_breaks_ties_by_key(count):
    rng = np.random.default_rng(count)
    codes = rng.integers(256, size=(-(-count // LANES) * LANES, 48), dtype=np.uint8)
    codes[:4] = codes[0]
    probes, caps = codes[:3].copy(), rng.integers(LARGEST_CAP + 1, size=(3, 48), dtype=np.uint8)
    keys, allowed = rng.permutation(count).astype(np.uint64), np.arange(count) % 5 != 2
    blocks = codes.reshape(-1, LANES, 48).transpose(0, 2, 1).copy()
    found, costs = scans.scan_codes(blocks, keys, allowed, probes, caps, 4)
    plain = np.minimum(abs(codes[:count] - probes[:, None].astype(int)), caps[:, None]).sum(axis=2)
    assert_array_equal(found, nearest(plain, keys, allowed, 4))
    assert_array_equal(costs, np.take_along_axis(plain, found, axis=1))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("length", [3, 64, 1500])
def test_the_scan_of_rows_finds_the_nearest_allowed(dtype, length):
    rng, top = np.random.default_rng(length), np.iinfo(dtype).max + 1
    rows, probes, caps = (rng.integers(top, size=(n, length), dtype=dtype) for n in (300, 3, 3))
    keys, allowed = rng.permutation(300).astype(np.uint64), rng.random(300) < 0.7
    found, costs = scans.scan_rows(rows, keys, allowed, probes, caps, 7)
    plain = np.minimum(abs(rows - probes[:, None].astype(int)), caps[:, None]).sum(axis=2)
    assert_array_equal(found, nearest(plain, keys, allowed, 7))
    assert_array_equal(costs, np.take_along_axis(plain, found, axis=1))


def test_exp_and_log_are_numpys():
    for x in np.linspace(-59, 59, 301, dtype=F):
        assert arithmetic.exp(x) == pytest.approx(np.exp(x), rel=1e-5)
        assert arithmetic.log(np.exp(x)) == pytest.approx(x, abs=1e-5)


@pytest.mark.parametrize("size", [1, 3])
def test_trust_is_the_posterior_of_student_noise_and_evidence_is_convex(size):
    variance, share, rarity, misfits = 0.01, 0.8, 0.5, np.linspace(0, 1, 101)
    noise = stats.multivariate_t(np.zeros(size), variance * np.eye(size), df=5)
    density = noise.pdf(np.sqrt(misfits)[:, None] * np.eye(size)[0])
    outlier = (1 - share) * np.exp(-rarity - 0.4)
    traits, damage = (F(size), F(rarity), F(1e9)), Damage(F(variance), F(share), F(5))
    evidence, trust, slope = np.array([weighed(F(m), traits, damage) for m in misfits], float).T
    assert_allclose(trust, special.expit(np.log(share * density / outlier)), atol=0.01)
    assert_allclose(evidence, np.log(share * density + outlier) + rarity, atol=0.03)
    assert np.all(np.diff(evidence, 2) > -1e-5)
    assert_allclose(-np.gradient(evidence, misfits)[5:-1], slope[5:-1], rtol=0.05, atol=1e-4)


@pytest.mark.parametrize("encoding", ["complex", "quaternion", "octonion"])
@pytest.mark.parametrize("shape", [(12, 12, 3), (21,)])
def test_the_energy_never_rises(shape, encoding):
    """Crowds of near-duplicates make the long runs, in which several patterns pull at once."""
    rng, size = np.random.default_rng(0), int(np.prod(shape))
    crowds = rng.uniform(0.1, 0.9, (5, 1, size)) + rng.normal(0, 0.003, (5, 8, size))
    rows = np.rint(65535 * crowds.reshape(-1, size)).astype(np.uint16)
    cues = rng.normal(np.repeat(rows / 65535, 5, axis=0), rng.uniform(0, 0.3, (200, 1)))
    cues = np.where(rng.random(cues.shape) < 0.2, rng.random(cues.shape), cues).astype(F)
    known = (rng.random(cues.shape) < 0.9).astype(F)
    recaller = Recaller(Index.of(Layout(shape), rows), encoding, "exponential")
    outcomes = recaller.recall(cues, known, Effort.THOROUGH)
    for outcome in outcomes:
        assert np.all(np.diff(outcome.energy) <= 1e-5 * np.abs(outcome.energy).max())
        assert outcome.energy[-1] < outcome.energy[0]
    assert 3 < max(len(outcome.energy) for outcome in outcomes) <= settling.MAX_SWEEPS + 1

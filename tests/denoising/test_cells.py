"""The compiled steps of denoising, each against plain numpy."""

from pathlib import Path

import numpy as np
import pytest
from scipy.fft import dctn
from scipy.stats import multivariate_normal

from learning import Algebra, PatchMemory
from learning.denoising import cells, memory, patches, self_memory, training
from learning.denoising.cells import Cells
from learning.denoising.cholesky import whiten
from learning.denoising.self_memory import Pass


def random_cells(rng, count, rank, size):
    patterns = rng.normal(0, 8, (count, rank, size)).astype("f4")
    ridges = rng.uniform(1, 20, (count, size)).astype("f4")
    return Cells(patterns, ridges, rng.dirichlet([3] * count).astype("f4"))


def covariance(held, k):
    return held.patterns[k].T.astype(float) @ held.patterns[k] + np.diag(held.ridges[k])


@pytest.mark.parametrize(("count", "size"), [(1, 1), (7, 30), (8, 8), (27, 5), (64, 75)])
def test_whitening_is_a_triangular_solve(count, size):
    rows = np.random.default_rng(count).normal(size=(count, size)).astype("f4")
    gram = rows @ rows.T
    expected = np.linalg.solve(np.linalg.cholesky(gram + np.eye(count)), rows)
    assert whiten(gram, rows) == pytest.approx(np.linalg.slogdet(gram + np.eye(count))[1], 1e-4)
    np.testing.assert_allclose(rows, expected, atol=1e-4)


def test_the_basis_is_the_cosine_transform():
    patch = np.random.default_rng(0).normal(size=(8, 8, 3))
    np.testing.assert_allclose(
        patch.ravel() @ patches.basis(3), dctn(patch, norm="ortho").ravel(), atol=1e-5
    )


def test_a_cue_goes_to_the_likeliest_child_of_its_parent():
    rng = np.random.default_rng(0)
    held, noise = random_cells(rng, 12, 3, 10), rng.uniform(5, 50, 10)
    cues, parents = rng.normal(0, 12, (900, 10)).astype("f4"), rng.integers(3, size=900)
    odds = np.transpose(
        [
            multivariate_normal(cov=covariance(held, k) + np.diag(noise)).logpdf(cues)
            for k in range(12)
        ]
    ) + np.log(held.shares)
    odds[np.arange(12) // 4 != parents[:, None]] = -np.inf
    assert np.array_equal(cells.likeliest(cues, parents, 3, held.under(noise)), odds.argmax(axis=1))


@pytest.mark.parametrize(("name", "channels"), [("quaternion", 3), ("octonion", 7)])
def test_a_cells_filter_is_where_its_projection_network_settles(name, channels):
    """Each pixel is a pure hypercomplex neuron, updated in turn, with the cue as threshold."""
    rng, algebra, neurons = np.random.default_rng(0), Algebra.named(name), 4
    dim, size, sigma = algebra.dim, neurons * channels, 6.0
    stored, ridge = rng.normal(0, 4, (5, size)), 30.0
    cue, basis = rng.normal(0, 6, size), patches.basis(channels, side=2)

    # The ridge projection rule, as a real matrix on the neurons' components.
    spread = stored.T @ stored
    projection = spread @ np.linalg.inv(spread + ridge * np.eye(size))
    real = np.zeros((neurons, dim, neurons, dim))
    real[:, 1:, :, 1:] = (sigma**2 / ridge * (projection - np.eye(size))).reshape(
        neurons, channels, neurons, channels
    )

    # Widely linear: a link multiplies x e_a by a hypercomplex weight, for each unit e_a.
    units = np.eye(dim)
    products = np.array(
        [
            [[algebra.multiply(w, algebra.multiply(x, a)) for x in units] for w in units]
            for a in units
        ]
    )
    to_real = products.transpose(3, 2, 0, 1).reshape(dim * dim, dim * dim)
    links = real.transpose(0, 2, 1, 3).reshape(neurons, neurons, -1)
    weights = np.linalg.solve(to_real, links[..., None]).reshape(neurons, neurons, dim, dim)

    threshold = np.pad(cue.reshape(neurons, channels), ((0, 0), (1, 0)))
    state = np.zeros_like(threshold)
    for _ in range(60):
        for i in range(neurons):
            field = algebra.multiply(weights[i], algebra.multiply(state[:, None], units))
            state[i] += (field.sum(axis=(0, 1)) + threshold[i] - state[i]) / 2

    cell = Cells((stored @ basis)[None].astype("f4"), np.full((1, size), ridge, "f4"), np.ones(1))
    noise, filtered = np.full(size, sigma**2, "f4"), (cue @ basis)[None].astype("f4")
    cells.settle(filtered, np.zeros(1, int), cell.under(noise), noise)
    np.testing.assert_allclose(state[:, 1:].ravel(), basis @ filtered[0], atol=1e-3)
    assert np.abs(state - threshold).max() > 1


def test_a_cell_filters_noise_of_any_spectrum():
    rng = np.random.default_rng(1)
    held, noise = random_cells(rng, 3, 4, 12), rng.uniform(1, 400, 12).astype("f4")
    cues, labels = rng.normal(0, 6, (700, 12)).astype("f4"), rng.integers(3, size=700)
    filters = [
        c @ np.linalg.inv(c + np.diag(noise)) for c in (covariance(held, k) for k in range(3))
    ]
    expected = [filters[k] @ cue for k, cue in zip(labels, cues, strict=True)]
    before, strange = 1000 * cues, 1000 * cues
    for batch in cues, strange:
        cells.settle(batch, labels, held.under(noise), noise)
    np.testing.assert_allclose(cues, expected, atol=2e-3)
    assert np.abs(strange - before).max() < 5


@pytest.mark.parametrize("every", [5, 8, 10])
@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 40, 3), (37, 22, 2)])
def test_patches_cover_every_pixel(shape, every):
    image = np.random.default_rng(0).normal(size=shape).astype("f4")

    def doubling(cues):
        cues *= 2
        return np.ones(len(cues), "f4")

    result = patches.averaged(image, every, patches.basis(shape[2]), doubling)
    np.testing.assert_allclose(result, 2 * image, atol=1e-4)


def test_self_memory_is_the_projection_rule_on_the_nearest_patches():
    rng, how = np.random.default_rng(0), Pass(4, 9, 5, 12, 0.7, np.inf)
    guide = rng.normal(0, 2, (19, 23, 1)).astype("f4")
    noisy = guide + rng.normal(size=guide.shape).astype("f4")
    total, weight = np.zeros((2, 19, 23))
    for y in 0, 5, 10, 15:
        for x in 0, 5, 10, 15, 19:
            top, left = np.clip(y - 6, 0, 4), np.clip(x - 6, 0, 8)
            areas = [
                np.s_[top + i : top + i + 4, left + j : left + j + 4] for i, j in np.ndindex(12, 12)
            ]
            areas.sort(key=lambda area: np.sum((guide[area] - guide[y : y + 4, x : x + 4]) ** 2))
            stored = np.array([guide[area].ravel() for area in areas[:9]], float)
            mean, spread = stored.mean(axis=0), np.cov(stored.T, bias=True)
            weights = spread @ np.linalg.inv(spread + 0.7 * np.eye(16))
            bell = patches.window(4) / np.sqrt(1 + np.trace(weights))
            for area in areas[:9]:
                total[area] += bell * (mean + weights @ (noisy[area].ravel() - mean)).reshape(4, 4)
                weight[area] += bell
    expected = np.where(weight > 0, total / np.maximum(weight, 1e-30), guide[..., 0])
    np.testing.assert_allclose(self_memory.recalled(noisy, guide, how)[..., 0], expected, atol=1e-3)


def test_the_search_stays_within_the_image_whatever_its_values():
    how = Pass(4, 9, 5, 12, 0.7, np.inf)
    for value in np.nan, -np.nan, np.inf, 0:
        planes = np.full((1, 19, 23), value, "f4")
        corners = self_memory._similar(
            planes, 15, np.array([0, 19]), self_memory._compared(4, 1), how
        )
        assert np.all((corners >= 0) & (corners <= [15, 19]))


def test_a_memory_survives_being_saved(photos):
    learned = training.learn(list(photos.astype("f4")), (3, 4), 20_000)
    loaded = PatchMemory.from_bytes(learned.to_bytes())
    for k in range(12):
        before, after = (covariance(one.levels[-1], k)[3:, 3:] for one in (learned, loaded))
        assert np.linalg.norm(after - before) < 0.1 * np.linalg.norm(before)
    assert np.array_equal(loaded.frequencies, learned.frequencies)


def test_the_built_in_memories_are_small():
    sizes = [path.stat().st_size for path in Path(memory.__file__).parent.glob("*.npz")]
    assert len(sizes) == 2
    assert sum(sizes) < 5_000_000

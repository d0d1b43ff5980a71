"""Files for the tests."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parent.parent


def encoded(pixels, format="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def npy(array, **options):
    file = io.BytesIO()
    np.save(file, array, **options)
    return file.getvalue()


def assert_same_picture(one, other):
    """Sums may round differently in another thread, which now and then moves a value by a level."""
    gaps = np.abs(np.asarray(one, int) - other)
    assert gaps.max() <= 1
    assert gaps.mean() < 0.005


def assert_same_answers(some, others):
    for one, other in zip(some, others, strict=True):
        assert (one.status, one.id) == (other.status, other.id)
        assert [c.id for c in one.candidates] == [c.id for c in other.candidates]
        assert one.confidence == pytest.approx(other.confidence, abs=1e-4)
        assert one.energy == pytest.approx(other.energy, rel=1e-4)
        np.testing.assert_allclose(one.state, other.state, atol=1e-3)


def outside(folder):
    """A folder of others' files, which may not be redistributed with the project."""
    path = Path(os.environ.get("TEST_FILES", ROOT.parent / "shared")) / folder
    if not path.is_dir():
        pytest.skip(f"needs third-party files: set TEST_FILES to a folder that holds {folder}")
    return path

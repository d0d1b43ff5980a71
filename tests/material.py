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


def outside(folder):
    """A folder of others' files, which may not be redistributed with the project."""
    path = Path(os.environ.get("TEST_FILES", ROOT.parent / "shared")) / folder
    if not path.is_dir():
        pytest.skip(f"needs third-party files: set TEST_FILES to a folder that holds {folder}")
    return path

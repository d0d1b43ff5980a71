import pytest

from benchmarks.photos import bundled_photos
from memory_service import Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "memory.db") as opened:
        yield opened


@pytest.fixture(scope="session")
def photos():
    """Twelve 48 x 48 colour photos. The last two are kept out of banks, as strangers."""
    pictures = bundled_photos(12, 48)
    pictures.flags.writeable = False
    return pictures

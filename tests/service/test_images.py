import io
import json

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from memory_service import InvalidInput, TooLarge, limits, read_image
from tests.material import encoded, outside

COLOURS = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8)


@pytest.fixture
def read(tmp_path):
    def through_a_file(data):
        (tmp_path / "picture").write_bytes(data)
        return read_image(tmp_path / "picture")

    return through_a_file


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM"])
def test_lossless_formats_give_the_pixels(read, format):
    assert_array_equal(read(encoded(COLOURS, format, lossless=True)), COLOURS, strict=True)


def test_sixteen_bits_are_kept(read):
    deep = COLOURS * np.uint16(200) + np.uint16(7)
    planar = tiff(deep.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    for data in imagecodecs.png_encode(deep), planar:
        assert_array_equal(read(data), deep, strict=True)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_upright(read, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(COLOURS, format, exif=exif)
    assert_array_equal(read(data), ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


def test_stacks_and_huge_pictures_are_refused(read, monkeypatch):
    with pytest.raises(InvalidInput, match="picture is a stack"):
        read(tiff(np.zeros((5, 8, 8), np.uint8)))
    monkeypatch.setattr(limits, "PIXELS", 50)
    for format in "PNG", "TIFF":
        with pytest.raises(TooLarge, match="over 50 pixels"):
            read(encoded(COLOURS, format))


def test_pngsuite_is_read_exactly_and_quietly(caplog):
    paths = sorted(outside("images/pngsuite").glob("*.png"))
    assert paths
    for path in paths:
        pixels = np.atleast_3d(read_image(path))
        if pixels.shape[2] % 2:
            pixels = np.dstack([pixels, np.full(pixels.shape[:2], np.iinfo(pixels.dtype).max)])
        rgba = pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 else pixels
        assert rgba.ravel().tolist() == json.loads(path.with_suffix(".json").read_text()), path.name
    assert not caplog.records


def test_unusual_tiffs_show_the_same_picture():
    folder = outside("images/exampletiffs")
    reference = read_image(folder / "shapes_uncompressed.tif") / 255
    for name in "lzw_tiled", "lzw_planar", "lzw_12bps", "lzw_predictor3", "multi_size":
        pixels = read_image(folder / f"shapes_{name}.tif")
        white = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
        assert_allclose(pixels / white, reference, atol=1e-3)
    assert np.abs(read_image(folder / "shapes_lzw_palette.tif") / 255 - reference).mean() < 0.02


def test_pillows_unusual_files():
    folder = outside("images/pillow")
    assert_array_equal(read_image(folder / "hopper4.tif"), read_image(folder / "hopper4I.tif"))
    assert read_image(folder / "16bit.MM.cropped.tif")[0, 0] == 480
    assert read_image(folder / "sugarshack.mpo").shape == (480, 640, 3)
    assert read_image(folder / "transparent.webp").shape == (150, 200, 4)
    assert_allclose(read_image(folder / "pil_sample_cmyk.jpg")[0, 0], (255, 0, 0), atol=30)

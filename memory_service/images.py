"""Image files: each format goes to the library that reads it rightly."""

import io
import logging
import os
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from memory_service import limits
from memory_service.errors import TooLarge, Unusable, about

#: The media types that are read, each with its suffixes, the usual one first.
SUFFIXES = {
    "image/png": (".png",),
    "image/jpeg": (".jpg", ".jpeg", ".jfif", ".mpo"),
    "image/tiff": (".tif", ".tiff"),
    "image/webp": (".webp",),
    "image/avif": (".avif",),
    "image/gif": (".gif",),
    "image/bmp": (".bmp",),
    "image/x-portable-anymap": (".pnm", ".pbm", ".pgm", ".ppm"),
}
# Named, because Pillow would otherwise hand some files to outside programs.
PILLOW_FORMATS = ["PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "PPM"]
TIFF_MAGIC = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"

# libpng says this of every interlaced file, and reads it rightly.
logging.getLogger("imagecodecs").addFilter(lambda log: "Interlace handling" not in log.getMessage())


def read_image(path: str | os.PathLike[str]) -> np.ndarray:
    """The picture as a viewer shows it: (H, W) or (H, W, C), at the file's own bit depth.

    It is upright, palettes are looked up, CMYK is RGB, and transparency is the last channel.
    Depths below 8 bits are stretched to uint8, and 12 bits to uint16.
    """
    with about(str(path)):
        return decode(read_bytes(Path(path)))[0]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.BYTES:
            raise Unusable(f"is over {limits.BYTES:,} bytes; split or shrink it", TooLarge)
        return path.read_bytes()
    except OSError as error:
        raise Unusable(f"cannot be read ({error.strerror}); check the path") from None


def decode(data: bytes) -> tuple[np.ndarray, str]:
    """A file's pixels and its media type."""
    try:
        if data.startswith(TIFF_MAGIC):
            return _tiff(data), "image/tiff"
        with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
            _check_size(*image.size)
            if image.format == "PNG":  # Pillow silently drops depth and transparency
                return _png(data, image), "image/png"
            return from_pillow(image), media_type(image)
    except Unusable:
        raise
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except UnidentifiedImageError:
        raise Unusable(
            "is not an image file; give a PNG, JPEG, TIFF, WebP, AVIF, GIF, BMP or PNM file"
        ) from None
    except Exception as error:  # decoders raise anything at damaged bytes
        raise Unusable(f"is a damaged image file ({error}); save it again") from None


def media_type(image: Image.Image) -> str:
    return Image.MIME["JPEG" if image.format == "MPO" else str(image.format)]


def ends_in_alpha(data: bytes) -> bool:
    """Whether a file's second or fourth channel is transparency. In a TIFF it may be a dye."""
    if not data.startswith(TIFF_MAGIC):
        return True
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        return any(file.pages.first.extrasamples)


def to_png(pixels: np.ndarray) -> bytes:
    """uint8 or uint16 pixels of up to four channels."""
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=3))


def from_pillow(image: Image.Image) -> np.ndarray:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        return np.array(image).clip(0, 65535).astype(np.uint16)
    if image.mode == "F":
        return np.array(image)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return np.array(image.convert(mode + "A" * image.has_transparency_data))


def _png(data: bytes, header: Image.Image) -> np.ndarray:
    exif = Image.Exif()
    exif.load(header.info.get("exif", b""))
    return _upright(imagecodecs.png_decode(data), exif.get(ExifTags.Base.Orientation, 1))


def _tiff(data: bytes) -> np.ndarray:
    kinds = tifffile.PHOTOMETRIC
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        _check_size(page.imagewidth, page.imagelength * -(-page.samplesperpixel // 4))
        if file.series[0].size != page.size or page.imagedepth > 1:
            raise Unusable("is a stack of several pictures; save each as a file of its own")
        if page.photometric not in (kinds.MINISWHITE, kinds.MINISBLACK, kinds.RGB, kinds.PALETTE):
            return from_pillow(Image.open(io.BytesIO(data), formats=["TIFF"]))
        pixels = page.asarray()
        if page.axes.startswith("S"):
            pixels = np.moveaxis(pixels, 0, -1)
        if page.photometric == kinds.PALETTE and page.colormap is not None:
            colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            pixels = colours.astype(np.uint8)[pixels.astype(np.intp)]
        elif pixels.dtype.kind in "bu" and page.bitspersample % 8:
            dtype = np.uint8 if page.bitspersample < 8 else np.uint16
            stretch = np.iinfo(dtype).max / (2**page.bitspersample - 1)
            pixels = np.rint(pixels * stretch).astype(dtype)
        if page.photometric == kinds.MINISWHITE:
            grey = np.atleast_3d(pixels)[..., 0]
            grey[:] = 1 - grey if pixels.dtype.kind == "f" else ~grey
        return _upright(pixels, page.tags.valueof("Orientation", 1))


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Undo an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)


def _check_size(width: int, height: int) -> None:
    if width * height > limits.PIXELS:
        raise _too_many_pixels()


def _too_many_pixels() -> Unusable:
    return Unusable(f"has over {limits.PIXELS:,} pixels; scale it down", TooLarge)

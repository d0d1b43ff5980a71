"""Saving new pixels in the format of the file they came from, with what it says about them.

The pixels are upright, as they were read, so the orientation alone is dropped.
"""

import io
import re
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import tifffile
from PIL import ExifTags, Image

from memory_service import arrays, images
from memory_service.errors import Unusable

_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 97, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True},
    "AVIF": {"quality": 95, "subsampling": "4:4:4"},
}
#: Chunks that do not depend on how the pixels are stored.
_PNG_CHUNKS = b"iCCP sRGB gAMA cHRM cICP pHYs tEXt zTXt iTXt".split()
#: Tags that do not depend on how the pixels are stored: texts, XMP, IPTC, GeoTIFF and GDAL's.
_TIFF_TAGS = {269, 271, 272, 285, 306, 315, 316, 700, 33432, 33723}
_TIFF_TAGS |= {33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113}
_XMP_ORIENTATION = re.compile(rb'(tiff:Orientation(?:="|>))[2-8]')


def media_type_of(source: bytes) -> str:
    if source.startswith(arrays.NPY_MAGIC):
        return "application/x-npy"
    if source.startswith(images.TIFF_MAGIC):
        return "image/tiff"
    return images.media_type(Image.open(io.BytesIO(source), formats=images.PILLOW_FORMATS))


def resaved(pixels: np.ndarray, source: bytes) -> bytes:
    """`source` must be a file that has been read."""
    if source.startswith(arrays.NPY_MAGIC):
        return arrays.to_npy(pixels)
    if source.startswith(images.TIFF_MAGIC):
        return _tiff(pixels, source)
    with Image.open(io.BytesIO(source), formats=images.PILLOW_FORMATS) as old:
        format = "JPEG" if old.format == "MPO" else str(old.format)
        if format != "JPEG" and getattr(old, "is_animated", False):
            raise Unusable("is an animation; save each frame as a file of its own")
        if format == "PNG":
            return _png(pixels, source, _exif(old))
        kept: dict[str, Any] = {
            name: old.info[name] for name in ("dpi", "comment") if name in old.info
        }
        kept |= {"exif": _exif(old), "xmp": _upright_xmp(old.info.get("xmp", b""))}
        if format == "JPEG":  # IPTC, with its captions and copyright
            notes = (data for name, data in getattr(old, "applist", ()) if name == "APP13")
            kept["extra"] = b"".join(b"\xff\xed" + (len(n) + 2).to_bytes(2) + n for n in notes)
        if old.mode != "CMYK":  # its profile does not describe RGB
            kept["icc_profile"] = old.info.get("icc_profile")
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **kept, **_OPTIONS.get(format, {}))
    return file.getvalue()


def _exif(old: Image.Image) -> bytes:
    exif = old.getexif()
    if exif.get(ExifTags.Base.Orientation, 1) == 1:
        return old.info.get("exif", b"")  # as it is, since makers' notes do not survive rewriting
    del exif[ExifTags.Base.Orientation]
    return exif.tobytes()


def _upright_xmp(xmp: bytes) -> bytes:
    return _XMP_ORIENTATION.sub(rb"\g<1>1", xmp)


def _png(pixels: np.ndarray, source: bytes, exif: bytes) -> bytes:
    """Pillow cannot write 16-bit colour, and libpng's wrapper writes no metadata."""
    kept = [
        (name, _upright_xmp(data) if name == b"iTXt" else data)
        for name, data in _chunks(source)
        if name in _PNG_CHUNKS
    ]
    kept += [(b"eXIf", exif.removeprefix(b"Exif\0\0"))] * bool(exif)
    chunks = (
        len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)
        for name, data in kept
    )
    new, after_header = images.to_png(pixels), 33
    return b"".join([new[:after_header], *chunks, new[after_header:]])


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 8
    while (name := png[at + 4 : at + 8]) not in (b"IEND", b""):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        yield name, png[at + 8 : end]
        at = end + 4


def _tiff(pixels: np.ndarray, source: bytes) -> bytes:
    kinds, channels = tifffile.PHOTOMETRIC, pixels[0, 0].size
    with tifffile.TiffFile(io.BytesIO(source)) as old:
        page = old.pages.first
        grey = page.photometric in (kinds.MINISBLACK, kinds.MINISWHITE) or channels < 3
        extras = channels - (1 if grey else 3)
        if any(not other.aspage().is_reduced for other in old.pages[1:]):
            raise Unusable("has several pages; save each as a file of its own")
        tags = [tag.astuple() for tag in page.tags if tag.code in _TIFF_TAGS]
        turned = page.tags.valueof("Orientation", 1) > 4
        reshaped = page.is_shaped and page.shape != pixels.shape
        tifffile.imwrite(
            file := io.BytesIO(),
            pixels.squeeze(2) if pixels.shape[2:] == (1,) else pixels,
            photometric="minisblack" if grey else "rgb",
            planarconfig="contig" if channels > 1 else None,
            extrasamples=(*page.extrasamples, *[0] * extras)[:extras],
            compression=None if page.compression == tifffile.COMPRESSION.NONE else "zlib",
            iccprofile=None if page.photometric == kinds.SEPARATED else page.iccprofile,
            resolution=page.resolution[::-1] if turned else page.resolution,
            resolutionunit=page.resolutionunit,
            description=None if reshaped else page.description.encode(),
            metadata=None,
            extratags=[
                (code, kind, count, _upright_xmp(value), once)
                for code, kind, count, value, once in tags
            ],
        )
    return file.getvalue()

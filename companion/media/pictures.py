"""Turns a user's picture into a small, upright JPEG of nothing but sRGB pixels.

These functions block. Pillow is imported on first use.
"""

from __future__ import annotations

import contextlib
import io
import pkgutil
import re
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from companion.core.domain.media import Attachment, Picture
from companion.core.errors import InputError
from companion.local.child import Child

if TYPE_CHECKING:
    from PIL.Image import Image

STORED_SIDE, PROVIDER_SIDE, THUMBNAIL_SIDE = 2048, 1280, 640
MAX_STRETCH = 4  # how many times longer than those a long screenshot may stay
MAX_PIXELS = 70_000_000
MAX_JPEG_PIXELS = 260_000_000  # it is decoded at down to an eighth of its size
HEIC_SECONDS = 60

_DAMAGED = "That picture is damaged or cut short. Try another copy of it."
_JPEG, _HEIC = "PIL.JpegImagePlugin:JpegImageFile", "pi_heif:HeifImageFile"
# Decoders are named, since `Image.open` has one limit on pixels for all, below a phone's best.
_DECODERS = {
    rb"\xff\xd8\xff": _JPEG,
    rb"\x89PNG\r\n\x1a\n": "PIL.PngImagePlugin:PngImageFile",
    rb"RIFF....WEBP": "PIL.WebPImagePlugin:WebPImageFile",
    rb"GIF8[79]a": "PIL.GifImagePlugin:GifImageFile",
    rb"....ftyp(....){0,5}avi[fs]": "PIL.AvifImagePlugin:AvifImageFile",
    rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)": _HEIC,
    rb"BM.{13}\0\0\0": "PIL.BmpImagePlugin:BmpImageFile",
    rb"II[*+]\0|MM\0\*": "PIL.TiffImagePlugin:TiffImageFile",
}


def is_picture(data: bytes) -> bool:
    """Whether its first bytes are those of a format that can be read."""
    return _decoder_for(data) is not None


def read_picture(data: bytes) -> Attachment:
    """Makes the copy that is stored, and its thumbnail.

    A HEIC is read in a child process, since one wrong byte in it can crash or hang its decoder.
    """
    if _decoder_for(data) != _HEIC:
        return read_in_process(data)
    with contextlib.closing(Child("companion.media.picture_worker")) as child:
        deadline = threading.Timer(HEIC_SECONDS, child.kill)
        deadline.daemon = True
        deadline.start()
        child.send(data)
        line = child.receive()
        deadline.cancel()
    answer: Attachment | str = (
        msgspec.json.decode(line, type=Attachment | str) if line else _DAMAGED
    )
    if isinstance(answer, str):
        raise InputError(answer)
    return answer


def read_in_process(data: bytes) -> Attachment:
    """Does the work of `read_picture` in this process, whatever the format."""
    image = _read(data, STORED_SIDE)
    return Attachment(Picture(*image.size), _jpeg(image, quality=85), _thumbnail(image))


def thumbnail_of(content: bytes, picture: Picture) -> bytes:
    """Makes the thumbnail of a picture from an export. It refuses what we would not have stored."""
    if _decoder_for(content) == _JPEG:
        with _opened(content) as image:
            if (picture.width, picture.height) == image.size == _fitted(image, STORED_SIDE):
                return _thumbnail(_flattened(_shrunk(image, THUMBNAIL_SIDE)))
    raise InputError("That is not the picture that was stored.")


def for_provider(content: bytes) -> bytes:
    """Makes the smaller copy of a stored picture that is sent to a cloud model."""
    return _jpeg(_read(content, PROVIDER_SIDE), quality=80)


def _decoder_for(data: bytes) -> str | None:
    return next((name for start, name in _DECODERS.items() if re.match(start, data, re.S)), None)


def _read(data: bytes, side: int) -> Image:
    with _opened(data) as image:
        return _upright(_flattened(_shrunk(image, side)))


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[Image]:
    if not (name := _decoder_for(data)):
        raise InputError("That is not a picture. Send a JPEG, PNG, HEIC, WebP or GIF.")
    decoder = pkgutil.resolve_name(name)
    try:
        image = decoder(io.BytesIO(data))
        _check_size(image)
        yield image
    except InputError:
        raise
    except Exception as error:  # a decoder raises nearly anything
        raise InputError(_DAMAGED) from error


def _check_size(image: Image) -> None:
    is_streamed = image.format == "JPEG" and not image.info.get("progressive")
    max_pixels = MAX_JPEG_PIXELS if is_streamed else MAX_PIXELS
    if image.width * image.height > max_pixels:
        raise InputError(
            f"That picture is {image.width:,} by {image.height:,} pixels, and the limit for its "
            f"format is {max_pixels // 10**6} megapixels. Send a smaller copy."
        )


def _fitted(image: Image, side: int) -> tuple[int, int]:
    """The size that fits a square of `side`, or more for a long screenshot to stay readable."""
    short, long = sorted(image.size)
    scale = min(1, max(side / long, side / 2 / short), MAX_STRETCH * side / long)
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _shrunk(image: Image, side: int) -> Image:
    from PIL.Image import Resampling

    image.draft(None, _fitted(image, side))
    image.load()
    image = _in_eight_bits(image)
    return image.resize(_fitted(image, side), Resampling.LANCZOS, reducing_gap=2)


def _in_eight_bits(image: Image) -> Image:
    """Converts to a mode that resizes smoothly. Pillow's own way clips deep greys to white."""
    if image.mode.startswith(("I", "F")):
        step = 1 / 255 if image.mode == "F" else 257
        return image.convert("F").point(lambda level: level / step + 0.5).convert("L")
    if image.has_transparency_data:
        mode = "LA" if image.mode in {"1", "L", "LA"} else "RGBA"
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)


def _flattened(image: Image) -> Image:
    """Converts to sRGB, and lays any transparency on white."""
    from PIL import Image, ImageCms

    colours = image.convert(image.mode.removesuffix("A"))
    if profile := image.info.get("icc_profile"):
        srgb = ImageCms.createProfile("sRGB")
        with contextlib.suppress(ImageCms.PyCMSError):  # viewers also ignore a broken profile
            transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, colours.mode, "RGB")
            colours = transform.apply(colours)
    plain = Image.new("RGB", image.size, "white")
    plain.paste(colours, mask=image.getchannel("A") if image.mode.endswith("A") else None)
    plain.info = image.info
    return plain


def _upright(image: Image) -> Image:
    """Applies the orientation tag. HEIC and TIFF decoders have done so already, and cleared it."""
    from PIL import ImageOps

    with contextlib.suppress(Exception):  # a tag of the wrong type is no reason to lose a photo
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _thumbnail(image: Image) -> bytes:
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return _jpeg(image, quality=80)


def _jpeg(image: Image, quality: int) -> bytes:
    image.info.clear()
    image.save(saved := io.BytesIO(), "JPEG", quality=quality, optimize=True)
    return saved.getvalue()

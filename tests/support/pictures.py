"""Photos as cameras and phones make them."""

import io
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, ImageDraw

RED, GREEN, BLUE, YELLOW = (220, 30, 30), (30, 180, 60), (30, 60, 220), (240, 220, 40)
UPRIGHT = [RED, GREEN, BLUE, YELLOW]
CAMERA = "Kestrel Phone 9"

# `phone_photo((96, 64))` saved by pillow-heif: on its side, with a rotation and an EXIF tag.
HEIC = Path(__file__).with_name("samples") / "sideways.heic"

_AS_THE_SENSOR_SAW_IT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def scene(size: tuple[int, int] = (320, 240)) -> Image.Image:
    """Four quarters, coloured as `UPRIGHT` in reading order."""
    image = Image.new("RGB", size)
    across, down = size[0] // 2, size[1] // 2
    for index, colour in enumerate(UPRIGHT):
        corner = (index % 2 * across, index // 2 * down)
        ImageDraw.Draw(image).rectangle([corner, size], colour)
    return image


def saved(image: Image.Image, kind: str = "JPEG", **options: Any) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def photo(size: tuple[int, int] = (320, 240), kind: str = "JPEG") -> bytes:
    return saved(scene(size), kind)


def phone_photo(
    size: tuple[int, int] = (320, 240), orientation: int = 6, kind: str = "JPEG"
) -> bytes:
    """`size` is upright. It is stored turned, with where and on what it was taken."""
    image = scene(size)
    if orientation != 1:
        image = image.transpose(_AS_THE_SENSOR_SAW_IT[orientation])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Model] = CAMERA
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (51.0, 30.0, 2.0), 3: "W", 4: (0.0, 7.0, 28.0)}
    xmp = f"<x:xmpmeta xmlns:x='adobe:ns:meta/'>{CAMERA}</x:xmpmeta>".encode()
    return saved(image, kind, exif=exif.tobytes(), xmp=xmp, comment=CAMERA)


def opened(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data))


def is_near(one: Any, other: Any, within: int = 12) -> bool:
    return all(abs(a - b) <= within for a, b in zip(one, other, strict=True))


def is_upright(data: bytes) -> bool:
    image = opened(data)
    quarters = [(image.width * x // 4, image.height * y // 4) for y in (1, 3) for x in (1, 3)]
    return all(map(is_near, map(image.getpixel, quarters), UPRIGHT))


def metadata_of(jpeg: bytes) -> list[str]:
    """Its segments for applications and comments, but for the bare JFIF header."""
    return [name for name, body in opened(jpeg).applist if not body.startswith(b"JFIF\0")]

import random
import struct
import subprocess
import sys
import zlib

import pytest
from PIL import Image, ImageCms

from companion.core.domain.media import Picture
from companion.core.errors import InputError
from companion.media import pictures
from companion.media.pictures import for_provider, is_picture, read_picture
from tests.support.pictures import (
    CAMERA,
    HEIC,
    RED,
    is_near,
    is_upright,
    metadata_of,
    opened,
    phone_photo,
    photo,
    saved,
    scene,
)

KINDS = ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF"]
WHITE = (255, 255, 255)


def colour_of(data):
    return opened(read_picture(data).content).getpixel((4, 4))


def png_claiming(width, height):
    data = bytearray(photo(kind="PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)


def jpeg_claiming(width, height, **options):
    data = saved(scene((320, 240)), **options)
    return data.replace(struct.pack(">HH", 240, 320), struct.pack(">HH", height, width), 1)


@pytest.mark.parametrize("kind", KINDS)
def test_each_format_becomes_a_jpeg(kind):
    assert is_picture(photo(kind=kind)[:32])
    read = read_picture(photo(kind=kind))
    assert read.media == Picture(320, 240)
    assert opened(read.content).format == opened(read.thumbnail).format == "JPEG"
    assert is_upright(read.content)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_comes_out_upright(orientation, kind):
    read = read_picture(phone_photo(orientation=orientation, kind=kind))
    assert read.media == Picture(320, 240)
    assert is_upright(read.content)
    assert is_upright(read.thumbnail)


def test_a_heic_is_turned_once():
    read = read_picture(HEIC.read_bytes())
    assert read.media == Picture(96, 64)
    assert is_upright(read.content)


def test_a_heic_that_crashes_its_decoder_is_refused():
    with pytest.raises(InputError, match="damaged"):
        read_picture(HEIC.read_bytes().replace(b"application/", b"application\xef"))


def test_a_heic_that_hangs_its_decoder_is_refused(monkeypatch):
    monkeypatch.setattr(pictures.Child, "send", lambda child, message: None)  # so it waits for ever
    monkeypatch.setattr(pictures, "HEIC_SECONDS", 0)
    with pytest.raises(InputError, match="damaged"):
        read_picture(HEIC.read_bytes())


@pytest.mark.parametrize("data", [phone_photo(), HEIC.read_bytes()], ids=["JPEG", "HEIC"])
def test_no_copy_says_where_or_on_what_it_was_taken(data):
    assert CAMERA.encode() in data
    read = read_picture(data)
    for copy in (read.content, read.thumbnail, for_provider(read.content)):
        assert metadata_of(copy) == []
        assert CAMERA.encode() not in copy


@pytest.mark.parametrize(
    ("size", "stored", "sent", "thumbnail"),
    [
        ((4032, 3024), (2048, 1536), (1280, 960), (640, 480)),
        ((1080, 6000), (1024, 5689), (640, 3556), (115, 640)),
        ((40000, 2), (8192, 1), (5120, 1), (640, 1)),
        ((1, 1), (1, 1), (1, 1), (1, 1)),
    ],
)
def test_sizes(size, stored, sent, thumbnail):
    read = read_picture(photo(size))
    assert read.media == Picture(*stored)
    copies = [read.content, for_provider(read.content), read.thumbnail]
    assert [opened(copy).size for copy in copies] == [stored, sent, thumbnail]


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", {}, WHITE),
        ("RGBA", (0, 0, 0, 128), "WEBP", {}, (127, 127, 127)),
        ("LA", (0, 0), "PNG", {}, WHITE),
        ("P", 0, "GIF", {"transparency": 0}, WHITE),
        ("RGB", RED, "PNG", {"transparency": RED}, WHITE),
        ("1", 1, "PNG", {}, WHITE),
        ("I;16", 0x4040, "PNG", {}, (64, 64, 64)),
        ("I;16B", 0x4040, "TIFF", {}, (64, 64, 64)),
        ("F", 0.25, "TIFF", {}, (64, 64, 64)),
        ("CMYK", (0, 255, 255, 0), "JPEG", {}, (255, 0, 0)),
        ("LAB", (255, 128, 128), "TIFF", {}, WHITE),
        ("RGB", RED, "JPEG", {"icc_profile": b"not a profile"}, RED),
        ("RGB", RED, "JPEG", {"exif": b"Exif\0\0nonsense"}, RED),
    ],
)
def test_colours(mode, colour, kind, options, expected):
    assert is_near(colour_of(saved(Image.new(mode, (16, 16), colour), kind, **options)), expected)


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_colour_profile_is_applied_and_dropped(mode):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    data = saved(Image.new(mode, (16, 16), RED), "PNG", icc_profile=swapped)
    assert is_near(colour_of(data), RED[::-1])
    assert metadata_of(read_picture(data).content) == []


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG", "MPO"])
def test_of_several_frames_the_first_is_kept(kind):
    later = [Image.new("RGB", (320, 240))]
    assert is_upright(
        read_picture(saved(scene(), kind, save_all=True, append_images=later)).content
    )


@pytest.mark.parametrize(
    "data",
    [b"", b"BMW's service book, 2019", b"<svg/>", b"%!PS", b"\0\0\0\x18ftypM4A \0\0\0\0M4A isom"]
    + [photo(kind=kind) for kind in ("ICO", "PPM", "JPEG2000")],
    ids=lambda data: repr(data[:8]),
)
def test_no_other_format_is_decoded(data):
    assert not is_picture(data)
    with pytest.raises(InputError, match="not a picture"):
        read_picture(data)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", [*KINDS, "HEIC"])
def test_a_picture_that_is_cut_short_is_refused(kind):
    data = HEIC.read_bytes() if kind == "HEIC" else photo(kind=kind)
    for length in random.Random(0).sample(range(32, len(data) * 3 // 4), 5):
        with pytest.raises(InputError, match="damaged or cut short"):
            read_picture(data[:length])


@pytest.mark.parametrize(
    "data",
    [
        png_claiming(9000, 9000),
        png_claiming(2**31 - 1, 2**31 - 1),
        jpeg_claiming(20000, 20000),
        jpeg_claiming(9000, 9000, progressive=True),
    ],
    ids=["PNG", "vast PNG", "JPEG", "progressive JPEG"],
)
def test_too_many_pixels_are_refused_by_the_header(data):
    with pytest.raises(InputError, match="megapixels"):
        read_picture(data)


def test_a_photo_of_200_megapixels_is_read():
    assert read_picture(jpeg_claiming(16320, 12240)).media == Picture(2048, 1536)


def test_pillow_is_not_loaded_until_a_picture_is_read():
    script = "import sys, companion.media.pictures; sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

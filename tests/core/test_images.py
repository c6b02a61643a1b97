"""Every image here is generated: four coloured quarters, so that a turn, a mirror or a colour fault shows."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import pyvips
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from vasculum.errors import BadInput, TooLarge, UnsupportedMedia
from vasculum.images import open_image

LIMIT = 400_000_000
COLOURS = np.array([[(200, 40, 40), (40, 160, 60)], [(50, 60, 190), (230, 230, 220)]], np.uint8)
FORMATS = {
    "JPEG": "image/jpeg",
    "PNG": "image/png",
    "TIFF": "image/tiff",
    "JPEG2000": "image/jp2",
    "WEBP": "image/webp",
    "HEIF": "image/heic",
}


def quarters(width=240, height=160):
    return Image.fromarray(COLOURS).resize((width, height), Image.Resampling.NEAREST)


def saved(image, form, **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def seen(pixels):
    height, width = pixels.shape[:2]
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2][:2, :2].astype(int)


def assert_shows(source, expected, tolerance=8):
    """In colour and in grey, at full size and shrunk."""
    image = open_image(source, LIMIT)
    assert (image.width, image.height) == expected.size
    for longest in (None, 60):
        scale = 60 / max(expected.size) if longest else 1
        size = (round(image.height * scale), round(image.width * scale))
        colour, grey = image.pixels(longest), image.grey(longest)
        assert (colour.shape, grey.shape, colour.dtype, grey.dtype) == ((*size, 3), size, np.uint8, np.uint8)
        assert np.abs(seen(colour) - seen(np.asarray(expected.convert("RGB")))).max() <= tolerance
        assert np.abs(seen(grey) - seen(np.asarray(expected.convert("L")))).max() <= 2 * tolerance


@pytest.mark.parametrize("form", FORMATS)
def test_a_format_is_known_by_its_content(form, tmp_path):
    content = saved(quarters(), form)
    file = tmp_path / "blåbær [1].gif"
    file.write_bytes(content)
    assert open_image(file, LIMIT).media_type == FORMATS[form]
    assert_shows(file, quarters())
    assert_shows(content, quarters())


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("JPEG", {"progressive": True}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("TIFF", {"compression": "tiff_adobe_deflate"}),
        ("TIFF", {"compression": "packbits"}),
        ("TIFF", {"compression": "jpeg"}),
        ("TIFF", {"big_tiff": True}),
        ("JPEG2000", {"no_jp2": True}),
        ("JPEG2000", {"num_resolutions": 1}),
        ("JPEG2000", {"tile_size": (64, 64)}),
        ("PNG", {"save_all": True, "append_images": [Image.new("RGB", (240, 160))]}),
        ("MPO", {"save_all": True, "append_images": [Image.new("RGB", (240, 160))]}),
        ("TIFF", {"save_all": True, "append_images": [Image.new("RGB", (30, 30))]}),
        ("WEBP", {"lossless": True}),
    ],
)
def test_variants_of_a_format(form, options):
    assert_shows(saved(quarters(), form, **options), quarters())


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_rotation_is_honoured(form, orientation):
    image = quarters()
    image.getexif()[0x0112] = orientation
    assert_shows(saved(image, form, exif=image.getexif().tobytes()), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("form", ["JPEG", "TIFF", "JPEG2000"])
def test_cmyk_becomes_rgb(form):
    inks = np.array([[(0, 255, 255, 0), (255, 0, 255, 0)], [(0, 0, 0, 255), (0, 0, 0, 0)]], np.uint8)
    image = open_image(saved(Image.frombytes("CMYK", (2, 2), inks.tobytes()).resize((64, 64), 0), form), LIMIT)
    (red, green), (black, white) = seen(image.pixels())
    assert red[0] > 200 > 70 > red[1] and green[1] > 130 > 40 > green[0]
    assert black.max() < 60 and white.min() > 240
    assert seen(image.grey())[1, 0] < 60 < 240 < seen(image.grey())[1, 1]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
def test_a_colour_profile_is_applied(form):
    wide = pyvips.Image.new_from_array(np.asarray(quarters())).icc_transform("p3", input_profile="srgb")
    stored = Image.fromarray(wide.numpy())
    assert np.abs(seen(np.asarray(stored)) - COLOURS).max() > 15
    assert_shows(saved(stored, form, icc_profile=wide.get("icc-profile-data")), quarters())


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "HEIF"])
@pytest.mark.parametrize(
    ("mode", "profile"),
    [("RGB", b"no profile at all"), ("L", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())],
    ids=["damaged", "unsuitable"],
)
def test_a_useless_profile_is_ignored(form, mode, profile):
    assert_shows(saved(quarters().convert(mode), form, icc_profile=profile), quarters().convert(mode))


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG2000", "HEIF"])
def test_16_bit_grey_is_scaled_and_not_clipped(form):
    grey = quarters().convert("L")
    assert_shows(saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), form), grey)


@pytest.mark.parametrize("suffix", [".png", ".tif[compression=lzw]"])
def test_16_bit_colour(suffix):
    deep = pyvips.Image.new_from_array(np.asarray(quarters()).astype(np.uint16) * 257, interpretation="rgb16")
    assert_shows(deep.write_to_buffer(suffix), quarters())


@pytest.mark.parametrize(("form", "mode"), [("PNG", "P"), ("TIFF", "P"), ("PNG", "1"), ("TIFF", "1"), ("JPEG", "L")])
def test_palettes_and_fewer_bits(form, mode):
    image = quarters().convert(mode, dither=Image.Dither.NONE)
    assert_shows(saved(image, form), image)


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG2000", "WEBP", "HEIF"])
@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparency_shows_white_paper(form, mode):
    image = quarters().convert(mode)
    expected = image.copy()
    image.paste((0,) * len(mode), (0, 0, 120, 80))
    expected.paste("white", (0, 0, 120, 80))
    assert_shows(saved(image, form), expected)


@pytest.mark.parametrize("subifd", [False, True])
def test_a_pyramid_gives_any_size(subifd):
    large = quarters(1500, 1000)
    pyramid = pyvips.Image.new_from_array(np.asarray(large)).tiffsave_buffer(tile=True, pyramid=True, subifd=subifd)
    assert_shows(pyramid, large)
    sizes = [1400, 751, 750, 749, 376, 375, 187]
    assert [open_image(pyramid, LIMIT).pixels(longest).shape[1] for longest in sizes] == sizes


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=20)
@given(width=st.integers(1, 130), height=st.integers(1, 130), longest=st.integers(1, 150))
def test_the_longer_side_is_what_was_asked_for(form, width, height, longest):
    quick = {"enc_params": {"preset": "ultrafast"}} if form == "HEIF" else {}
    image = open_image(saved(quarters(width, height), form, **quick), LIMIT)
    for pixels in (image.pixels(longest), image.grey(longest)):
        assert max(pixels.shape[:2]) == min(longest, max(width, height))


def test_a_thumbnail_is_upright_and_carries_no_metadata():
    image = quarters()
    image.getexif().update({0x0112: 6, 0x013B: "A. Photographer"})
    thumbnail = Image.open(io.BytesIO(open_image(saved(image, "JPEG", exif=image.getexif()), LIMIT).jpeg(120)))
    assert thumbnail.size == (80, 120)
    assert not thumbnail.getexif()


@pytest.mark.parametrize("form", [*FORMATS, "progressive", "LZW"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.9])
@pytest.mark.parametrize("method", ["pixels", "grey", "jpeg"])
@pytest.mark.parametrize("longest", [None, 50])
def test_a_truncated_file_is_refused(form, kept, method, longest):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))
    special = {"progressive": ("JPEG", {"progressive": True}), "LZW": ("TIFF", {"compression": "tiff_lzw"})}
    form, options = special.get(form, (form, {}))
    content = saved(noise, form, **options)
    with pytest.raises(BadInput, match="truncated"):
        getattr(open_image(content[: int(len(content) * kept)], LIMIT), method)(longest)


def test_what_is_no_image_is_named():
    with pytest.raises(BadInput, match="empty"):
        open_image(b"", LIMIT)
    for content in (b"%PDF-1.7", b"<svg xmlns='http://www.w3.org/2000/svg'/>", saved(quarters(), "GIF")):
        with pytest.raises(UnsupportedMedia, match="not a JPEG"):
            open_image(content, LIMIT)


@pytest.mark.parametrize("form", FORMATS)
def test_the_pixel_limit(form):
    content = saved(quarters(), form)
    assert open_image(content, 240 * 160).width == 240
    with pytest.raises(TooLarge, match="240x160"):
        open_image(content, 240 * 160 - 1)


def test_the_limit_is_judged_from_the_header_alone():
    content = bytearray(saved(quarters(), "PNG"))
    content[16:24] = struct.pack(">II", 60_000, 60_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(TooLarge, match="60000x60000"):
        open_image(bytes(content), LIMIT)


MEASURE = """
import re, sys
from pathlib import Path
from vasculum.images import open_image
image = open_image(Path(sys.argv[1]), 400_000_000)
print(image.grey(6000).shape, image.pixels(1000).shape)
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text("ascii"))[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("name", ["scan.jpg", "scan.tif[compression=packbits]"])
def test_300_megapixels_in_bounded_memory(name, tmp_path):
    pyvips.Image.black(20_000, 15_000, bands=3).copy(interpretation="srgb").write_to_file(str(tmp_path / name))
    command = [sys.executable, "-c", MEASURE, next(tmp_path.iterdir())]
    shapes, kilobytes = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert shapes == "(4500, 6000) (750, 1000, 3)"
    assert int(kilobytes) < 500_000  # decoded whole, it would take 900,000

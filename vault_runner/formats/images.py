"""Scaling an image down to what a model is sent."""

import io
import math
from typing import NamedTuple

from vault_runner.errors import Invalid

MAX_IMAGE_BYTES = 40 << 20
_MAX_PIXELS = 80_000_000
# Providers scale anything larger down themselves, after the upload.
_SENT_PIXELS = 1_150_000
_SENT_SIDE = 1568
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")


class Scaled(NamedTuple):
    jpeg: bytes
    """Upright, and without the original's metadata, such as where a photo was taken."""
    width: int
    height: int
    """Of the original."""


def scaled(name: str, data: bytes) -> Scaled:
    """Blocking. Raises Invalid, with `name`, for what cannot be shown."""
    from PIL import Image, ImageOps

    too_large = f'"{name}" is over the limit of {_MAX_PIXELS // 10**6} million pixels.'
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            width, height = image.size
            if width * height > _MAX_PIXELS:
                raise Invalid(too_large)
            side = max(width, height) * math.sqrt(_SENT_PIXELS / (width * height))
            image.thumbnail((min(int(side), _SENT_SIDE),) * 2)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise Invalid(too_large) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise Invalid(
            f'"{name}" is an image that cannot be opened: it is damaged, or is not one of '
            f"{', '.join(_FORMATS)}. It can still be moved, linked or embedded."
        ) from error
    sheet, saved = Image.new("RGB", upright.size, "white"), io.BytesIO()
    sheet.paste(upright, mask=upright)
    sheet.save(saved, "JPEG", quality=85)
    return Scaled(saved.getvalue(), width, height)

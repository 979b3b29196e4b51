"""The final boards of a survey side by side, each above its rule and its fate."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from ..._base.files import AnyPath, replacing
from ..._drawing.colours import PALETTES, state_colours
from ..._drawing.painters import font_of, png_bytes
from .trial import THUMBNAIL_SIDE, Row, Thumbnail, Trial

_GAP, _LINE, _TEXT, _TITLE = 16, 15, 12, 14
_MOST_LINES = 4  # of a rule's text
_FEW = 24  # so many boards are drawn larger
_STRIP = 32  # the height of a board of one dimension


def save_sheet(
    path: AnyPath, trial: Trial, heading: str, rows: Sequence[Row], thumbnails: Sequence[Thumbnail]
) -> None:
    theme = PALETTES["light"]
    room = THUMBNAIL_SIDE * (3 if len(rows) <= _FEW else 2) // 2
    images = [_image(thumbnail, room) for thumbnail in thumbnails]
    width, height = max(THUMBNAIL_SIDE, images[0].width), images[0].height
    names = [_wrapped(row.rule, width) for row in rows]
    across, down = width + _GAP, height + 4 + _LINE * (1 + max(map(len, names))) + _GAP
    columns = min(len(rows), max(4, round(math.sqrt(1.5 * len(rows) * down / across))))
    title = heading + _what_is_shown(trial)
    top = 2 * _GAP + _TITLE
    size = (
        _GAP + max(columns * across, int(font_of(_TITLE).getlength(title)) + _GAP),
        top + math.ceil(len(rows) / columns) * down,
    )
    sheet = Image.new("RGB", size, theme.paper)
    draw = ImageDraw.Draw(sheet)
    draw.text((_GAP, _GAP), title, theme.ink, font_of(_TITLE))
    for index, (row, image, name) in enumerate(zip(rows, images, names, strict=True)):
        x, y = _GAP + index % columns * across, top + index // columns * down
        sheet.paste(image, (x, y))
        fate = f"period {row.period:,}" if row.period else row.fate
        for line, text in enumerate([*name, f"{fate}, {row.density:.1%}"]):
            colour = theme.ink if line < len(name) else theme.muted
            draw.text((x, y + height + 4 + line * _LINE), text, colour, font_of(_TEXT))
    with replacing(path) as stream:
        stream.write(png_bytes(sheet))


def _image(thumbnail: Thumbnail, room: int) -> Image.Image:
    image = Image.fromarray(thumbnail.states)
    image.putpalette(b"".join(map(bytes, state_colours(thumbnail.rule, thumbnail.rule.states))))
    scale = room // max(image.size)
    height = max(scale, _STRIP) if image.height == 1 else scale * image.height
    return image.resize((scale * image.width, height), Image.Resampling.NEAREST).convert("RGB")


def _what_is_shown(trial: Trial) -> str:
    part = "the middle plane" if len(trial.shape) > 2 else "the board"
    if max(trial.shape[-2:]) > THUMBNAIL_SIDE:
        return f". Shown: a corner of {part}"
    return f". Shown: {part}" * (len(trial.shape) > 2)


def _wrapped(text: str, width: int) -> list[str]:
    """Lines that fit, broken after a comma, a slash or a space if there is one."""
    text = text.encode("ascii", "replace").decode()  # Pillow's own font has little else
    lines: list[str] = []
    while text and len(lines) < _MOST_LINES:
        fits = min(len(text), width // 3)
        while font_of(_TEXT).getlength(text[:fits]) > width:
            fits -= 1
        if fits < len(text):
            after = 1 + max(text.rfind(mark, 0, fits) for mark in ",/ ")
            fits = after if after > fits // 2 else fits
        lines.append(text[:fits])
        text = text[fits:]
    if text:
        lines[-1] = lines[-1][:-2] + "..."
    return lines

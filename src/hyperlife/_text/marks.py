"""The characters that stand for live and dead cells."""

ADVICE = "Use '#' for live cells and '.' for dead ones."
LIVE_MARKS = "#*OoXx1@█■●"
DEAD_MARKS = ".0-_·□○"

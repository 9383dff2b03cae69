"""The options that say how cameras see the cloth. `roll` and `station` share them."""

from typing import Annotated, Literal

from typer import Option

MmPerPx = Annotated[float, Option(metavar="X", help="Across the roll.")]
MmPerPxAlong = Annotated[float | None, Option(metavar="Y", help="Along it, if that differs.")]
DirectionOption = Annotated[
    Literal["down", "up", "right", "left"],
    Option(help="The side of a frame on which the next one continues it."),
]
OverlapPx = Annotated[
    int, Option(metavar="N", help="What a frame repeats of the last. In video it is measured.")
]
WidthMm = Annotated[
    float | None, Option(metavar="W", help="The cloth's width, if not as measured.")
]
EdgeMm = Annotated[float | None, Option(metavar="E", help="Where in a frame the cloth begins.")]
SelvedgeMm = Annotated[float, Option(metavar="S", help="Left out on each side.")]
OverlapMm = Annotated[float, Option(metavar="MM", help="What two cameras side by side both see.")]
OffsetsMm = Annotated[
    list[float] | None,
    Option("--offset-mm", metavar="MM", help="Where a camera's frames begin, across; once each."),
]
OffsetsAlongMm = Annotated[
    list[float] | None,
    Option("--offset-along-mm", metavar="MM", help="How much further along it looks; once each."),
]
ThresholdOption = Annotated[
    float | None, Option(min=0.01, max=1, metavar="T", help="Score defects from this on.")
]
CheckNumbers = Annotated[
    bool, Option(help="Take a jump in the frames' numbers for missing frames.")
]

"""Which curves there are, and how a figure looks."""

from collections.abc import Iterable
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from implicit_bias.spec.types import Number, Section, one_of

# Each curve's name, with the label of its axis. The italic letters spare Matplotlib its mathtext.
CURVES = {
    "norm": "norm ‖𝑤‖",
    "direction": "direction gap to ŵ",
    "margin": "absolute margin gap",
    "loss": "loss 𝐿",
    "margin_growth": "smallest margin / log 𝑡",
    "normalised_margin": "normalised margin",
    "kkt_residual": "KKT residual",
    "l2_gap": "direction gap to ℓ2 margin",
    "l1_gap": "direction gap to ℓ1 margin",
    "finite": "distance to finite fit",
    "validation_loss": "validation loss",
    "relative_margin": "relative margin gap",
    "error": "training error",
    "validation_error": "validation error",
    "curvature": "largest curvature",
    "support_share": "support's share of ∇𝐿",
}
# These are measured only when asked for.
OPTIONAL = ("relative_margin", "error", "validation_error", "curvature", "support_share")
FORMATS = ("pdf", "png", "svg")
# The width of the text in inches, and a size of type in points that suits it.
PRESETS = {"jmlr": (6.0, 9.0), "neurips": (5.5, 8.5), "slides": (12.0, 16.0)}


def curve_names(which: str | Iterable[str] | None) -> list[str]:
    """The usual curves for None, every curve for "all", or else the given ones, checked."""
    if which is None:
        return [name for name in CURVES if name not in OPTIONAL]
    if isinstance(which, str) or not isinstance(which, Iterable):
        which = CURVES if which == "all" else [which]
    if names := [one_of(str(name), CURVES) for name in dict.fromkeys(which)]:
        return names
    raise ValueError(f"name at least one of {', '.join(CURVES)}")


def _width(value: Any) -> str | float:
    if isinstance(value, str):
        return one_of(value, PRESETS)
    if not isinstance(value, Real) or not 2 <= float(value) <= 30:
        raise ValueError(f"should be from 2 to 30 inches, or a preset, not {value!r}")
    return float(value)


def _panels(value: Any) -> Any:
    return value if isinstance(value, str) and value == "all" else curve_names(value)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Panels = Annotated[Literal["all"] | list[str], BeforeValidator(_panels)]
Format = Annotated[str, AfterValidator(lambda name: one_of(name.lower(), FORMATS))]

_Label = Annotated[str, Field(coerce_numbers_to_str=True)]  # A run may be named by a number.


class Style(Section):
    """The keywords of `ib.plot`, and the `style` of the config."""

    width: Annotated[Any, AfterValidator(_width)] = "jmlr"  # In inches, or a preset.
    font_size: Annotated[Number, Field(ge=4, le=48)] | None = None  # Else the preset's.
    font: str | None = None
    # A palette's name, a list of colours to take in order, or a colour for each name of a run.
    colours: str | Annotated[list[Any], Field(min_length=1)] | dict[_Label, Any] | None = None
    panels: Panels | None = None
    formats: Annotated[list[Format], BeforeValidator(_listed), Field(min_length=1)] = Field(
        default=["pdf", "png"]
    )

    def panels_of(self, held: list[str]) -> list[str]:
        """Which to draw of the curves that a table holds."""
        if not isinstance(self.panels, list):
            return held
        if absent := [name for name in self.panels if name not in held]:
            raise ValueError(
                f"panels: there is no curve {absent[0]!r}, only {', '.join(held)}; "
                'which="all" measures every one that the data allows'
            )
        return self.panels

    @property
    def inches(self) -> float:
        return PRESETS[self.width][0] if self.width in PRESETS else self.width

    @property
    def points(self) -> float:
        return self.font_size or PRESETS.get(self.width, PRESETS["jmlr"])[1]

"""Arranges text as one of the presets, or as plain pages."""

from ccsdk.layout.flow import flow
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Page
from ccsdk.layout.presets.couplet import couplet
from ccsdk.layout.presets.fan import fan
from ccsdk.layout.presets.plaque import plaque
from ccsdk.layout.presets.practice import practice, strokes
from ccsdk.layout.presets.scroll import scroll
from ccsdk.layout.presets.square import seal, square
from ccsdk.layout.presets.work import punctuated

_PRESETS = {preset.__name__: preset for preset in (scroll, couplet, plaque, square, fan, seal, practice, strokes)}


def arrange(text: str, layout: Layout) -> list[Page]:
    """`text` has been cleaned."""
    if layout.preset in _PRESETS:
        return _PRESETS[layout.preset](text, layout)
    return flow(punctuated(text, layout), layout)

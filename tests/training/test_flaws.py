import torch

from ccsdk.glyph import source_font
from ccsdk_training.augment import blur
from ccsdk_training.recipes.flaws import bridging, clogging, wobble


def printed(char):
    return torch.tensor(source_font.source(char).frame)[None, None] / 255


def logits(ink):
    return 12 * (ink - 0.5)


def test_a_wavy_stroke_wobbles_more_than_a_straight_one():
    y, x = torch.meshgrid(torch.arange(128.0), torch.arange(128.0), indexing="ij")
    straight, wavy = ((3 - (y - 64 - height * (x / 3).sin()).abs()).minimum(50 - (x - 64).abs()) for height in (0, 1))
    assert wobble(2 * wavy[None, None]) > 3 * wobble(2 * straight[None, None])


def test_a_dense_character_may_neither_fill_its_gaps_nor_lose_its_strokes():
    dense, plain = printed("鬱"), printed("永")
    clean = clogging(logits(dense), dense)
    assert clogging(logits((blur(dense, 3) > 0.2).float()), dense) > 10 * clean
    assert clogging(logits(0 * dense), dense) > 10 * clean
    assert clogging(logits((blur(plain, 3) > 0.2).float()), plain) == 0


def test_a_pen_may_not_join_two_strokes_though_a_brush_may():
    def bars(width, joined):
        ink = torch.zeros(1, 1, 128, 128)
        ink[..., 62 - width : 62, 20:108] = ink[..., 66 : 66 + width, 20:108] = 1
        ink[..., 62:66, 60:64] = joined
        return ink

    assert bridging(logits(bars(3, True)), bars(3, False)) > 10 * bridging(logits(bars(3, False)), bars(3, False))
    assert bridging(logits(bars(8, True)), bars(8, False)) == 0

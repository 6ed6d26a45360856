"""Makes the gallery: each work at full size, and one small picture of them all.

usage: python examples/gallery.py FOLDER [docs/gallery.webp]
"""

import sys
from pathlib import Path

from PIL import Image, ImageOps

import ccsdk

SIGNED = {"date": "2027-02-06", "seal": "墨池之印"}
WORKS = {
    "scroll": (
        "朝辭白帝彩雲間，千里江陵一日還。兩岸猿聲啼不住，輕舟已過萬重山。",
        {"style": "cursive", "title": "早發白帝城", "signature": "李白詩 墨池書", **SIGNED},
    ),
    "plaque": ("厚德載物", {"title": "錄周易句", "signature": "墨池書", **SIGNED}),
    "fan": (
        "空山新雨後，天氣晚來秋。明月松間照，清泉石上流。",
        {
            "style": "mi_fu_running",
            "signature": "王維句 墨池書",
            "seal": "長樂",
            "seal_cut": "red",
            "seal_shape": "round",
        },
    ),
    "square": ("道法自然", {"style": "he_shaoji_clerical", "signature": "墨池", "seal": "墨池", "paper": "silk"}),
    "couplet": ("天增歲月人增壽，春滿乾坤福滿門。四季平安", {}),
    "practice": ("花草，银行，长大，音乐", {"title": "第三课 生字"}),
}
HEIGHT, GAP = 1100, 30


def joined(pictures, across):
    """Side by side, or one above another, all at one height or width."""
    if not across:
        return joined([picture.transpose(Image.Transpose.TRANSPOSE) for picture in pictures], True).transpose(
            Image.Transpose.TRANSPOSE
        )
    scaled = [p.resize((p.width * HEIGHT // p.height, HEIGHT), Image.Resampling.LANCZOS) for p in pictures]
    sheet, left = Image.new("RGB", (sum(picture.width + GAP for picture in scaled) - GAP, HEIGHT), "white"), 0
    for picture in scaled:
        sheet.paste(picture, (left, 0))
        left += picture.width + GAP
    return sheet


def overview(folder):
    scroll, plaque, fan, square, couplet, practice = (Image.open(folder / f"{name}.png") for name in WORKS)
    small = joined([square, ImageOps.expand(practice, 10, "#cccccc")], True)
    return ImageOps.expand(joined([scroll, joined([plaque, fan, small], False), couplet], True), GAP, "white")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    for name, (text, options) in WORKS.items():
        for extension in ("png", "svg", "pdf"):
            report = ccsdk.write(text, folder / f"{name}.{extension}", preset=name, **options)
        print(name, f"(doubtful: {report.doubtful})" if report.doubtful else "")
    if sys.argv[2:]:
        overview(folder).save(sys.argv[2], quality=85, method=6)

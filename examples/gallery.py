"""Makes the gallery: each work at full size, and one small picture of them all.

usage: python examples/gallery.py FOLDER [docs/gallery.webp]
"""

import sys
from pathlib import Path

from PIL import Image

import ccsdk

LETTER = """小林：
　　见字如面。上个月在杭州，我终于看到了《兰亭序》的摹本，站了整整一个下午。二十个“之”字，竟没有一个相同……
　　回来以后，我每天早起写一页，用的还是你送的那支 Pelikan M200 钢笔。你说 practice makes perfect，我如今信了。
　　春天若有空，我们一起去绍兴走走吧？

　　祝你平安！"""
ESSAY = "山不在高，有仙則名。水不在深，有龍則靈。斯是陋室，惟吾德馨。苔痕上階綠，草色入簾青。孔子云：「何陋之有？」"
RUBBING = {"ink": "#e8e2d2", "paper": "#23211f", "punctuation": "none", "direction": "columns", "wrap": 4}
WORKS = {
    "scroll": ("白日依山尽，黄河入海流。欲穷千里目，更上一层楼。", {"preset": "scroll", "convert": "traditional"}),
    "couplet": ("天增歲月人增壽，春滿乾坤福滿門。四季平安", {"preset": "couplet"}),
    "letter": (LETTER, {"preset": "letter"}),
    "practice": ("永和九年春风明月山水清心", {"preset": "practice"}),
    "columns": (ESSAY, {"style": "lanting", "direction": "columns", "wrap": 10, "guides": "lines", "paper": "#f5eedb"}),
    "rubbing": ("學而時習之，不亦說乎。溫故知新，可以為師。", {"style": "he_shaoji_clerical", **RUBBING}),
}
HEIGHT, GAP = 800, 24


def overview(pictures):
    scaled = [p.resize((p.width * HEIGHT // p.height, HEIGHT), Image.Resampling.LANCZOS) for p in pictures]
    rows = [scaled[:4], scaled[4:]]
    width = max(sum(picture.width + GAP for picture in row) for row in rows) + GAP
    sheet = Image.new("RGB", (width, len(rows) * (HEIGHT + GAP) + GAP), "#e4e4e4")
    for number, row in enumerate(rows):
        x = (width - sum(picture.width + GAP for picture in row) + GAP) // 2
        for picture in row:
            sheet.paste(picture, (x, GAP + number * (HEIGHT + GAP)))
            x += picture.width + GAP
    return sheet


folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for name, (text, options) in WORKS.items():
    for extension in ("png", "pdf"):
        report = ccsdk.write(text, folder / f"{name}.{extension}", **options)
    print(name, f"(doubtful: {report.doubtful})" if report.doubtful else "")
if sys.argv[2:]:
    overview([Image.open(folder / f"{name}.png") for name in WORKS]).save(sys.argv[2], quality=80, method=6)

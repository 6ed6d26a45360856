"""Packs the real glyphs of the bundled styles into a model folder, and describes those styles in its manifest.

The folder's recogniser, or else the bundled one, judges the glyphs. Never add a set whose licence forbids it:
`cursive-train`, `cursive-more` and `pen-writer` may not be redistributed.

usage: python tools/make_packs.py DATA MODEL [STYLE ...]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ccsdk.backends import open_backend
from ccsdk.models.folder import Style, models_with_bundle, pack_role, read_models, write_manifest
from ccsdk.support.files import write_atomically
from ccsdk.support.machine import usable_cores
from ccsdk_training.data import examples
from ccsdk_training.data.classics import traditional_texts
from ccsdk_training.packing.forms import FormReader
from ccsdk_training.packing.packer import Hand, Packer

APACHE = "Apache License 2.0, https://www.apache.org/licenses/LICENSE-2.0"
OFL = "SIL Open Font License 1.1, https://openfontlicense.org"
SCRIPTS = ("regular", "running", "cursive", "clerical", "seal")


def master(name, script, file, who):
    credit = "Glyphs from neil-zt/calligraphy-community, collected by zhuojg; smoothed and resized"
    style = Style(name, script, f"Modern brushwork after {who}", "Apache-2.0")
    return file, name, Hand(style, credit, APACHE, "traditional")


def free_font(name, script, row, title, authors, labelling):
    credit = f"Copyright 2018 The {authors} Project Authors (https://github.com/googlefonts/{row.replace('_', '')})"
    return "fonts", row, Hand(Style(name, script, f"The {title} font", "OFL-1.1"), credit, OFL, labelling, True)


LANTING = Style("lanting", "running", "Wang Xizhi's Orchid Pavilion preface (353 CE)", "Public domain")
KOUZAN = Style("kouzan_cursive", "cursive", "Aoyagi Kouzan's Sousho font", "Public domain")
SEAL = Style("seal", "seal", "Jingfeng Liu's font after the Zhongshan bronzes", "OFL-1.1")
SEAL_CREDIT = "Copyright 2025 Jingfeng Liu (https://github.com/jeffi369/JFZSKSealScript)"
SEAL_FORMS = "豐僕兒沖歷發隻後壞復巖簾撲樸傑遊範蟲闢鐘獲閑飢簽纖須嘆"  # Model-labelled.

# Each one's Parquet file, its style there, which is also its row in the writer, and the hand.
HANDS = [
    master("yan_zhenqing_kai", "regular", "masters-kai", "Yan Zhenqing"),
    master("zhao_mengfu_kai", "regular", "masters-kai", "Zhao Mengfu"),
    free_font("running", "running", "zhi_mang_xing", "Zhi Mang Xing", "ZhiMangXing", "simplified"),
    free_font("pen_running", "running", "long_cang", "Long Cang", "LongCang", "simplified"),
    ("lanting", "lanting", Hand(LANTING, "Glyphs cut out by ZC119/Handwritten-CycleGAN", "Public domain", "exact")),
    master("wang_xizhi_running", "running", "masters-running", "Wang Xizhi"),
    master("mi_fu_running", "running", "masters-running", "Mi Fu"),
    master("wang_duo_running", "running", "masters-running", "Wang Duo"),
    free_font("cursive", "cursive", "liu_jian_mao_cao", "Liu Jian Mao Cao", "Liu Jian Mao Cao", "traditional"),
    ("fonts", "kouzan_sousho", Hand(KOUZAN, "Glyphs by Aoyagi Kouzan (青柳衡山)", "Public domain", "exact", True)),
    master("he_shaoji_clerical", "clerical", "masters-clerical", "He Shaoji"),
    ("more-fonts", "zhongshan_seal", Hand(SEAL, SEAL_CREDIT, OFL, "traditional", True, SEAL_FORMS, "干杆")),
]


def make(data, folder, usage, entry):
    (file, row, hand), model = entry, models_with_bundle(folder)["recognizer"]
    packer = Packer(hand, FormReader(model, open_backend("cpu", 1).load(model)), usage)
    content = packer.pack((e.label, e.picture) for e in examples(data / f"{file}.parquet") if e.style == row)
    write_atomically(path := folder / f"pack.{hand.style.name}.npz", content)
    print(f"{hand.style.name}: {len(content):,} bytes; left out {dict(+packer.left_out)}", flush=True)
    return path


def main(data, folder, *names):
    models, hands = read_models(folder), [entry for entry in HANDS if not names or entry[2].style.name in names]
    usage = Counter(char for text, _ in traditional_texts(Path(data, "classics.parquet"), False) for char in text)
    model = models["generator"]
    with ProcessPoolExecutor(usable_cores()) as pool:
        paths = list(pool.map(partial(make, Path(data), Path(folder), usage), hands))
    styles, sources, aliases = {style.name: style for style in model.styles}, dict(model.sources), dict(model.aliases)
    for (_, row, hand), path in zip(hands, paths, strict=True):
        name, model = hand.style.name, model.with_file(pack_role(hand.style.name), path)
        sources[name] = ["pack"] if hand.style.script == "seal" else ["pack", "generator"]
        if row != name and "generator" in sources[name]:
            aliases[name] = row
            styles.pop(row, None)
        styles[name] = hand.style
    ordered = sorted(styles.values(), key=lambda style: (*SCRIPTS, style.script).index(style.script))
    described = replace(model, styles=ordered, sources=sources, aliases=aliases)
    write_manifest(Path(folder), (models | {"generator": described}).values())


if __name__ == "__main__":
    main(*sys.argv[1:])

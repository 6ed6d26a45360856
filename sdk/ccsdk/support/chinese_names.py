"""What the bundled styles and the presets are called in Chinese. Spellings in traditional forms come after the bar."""

from dataclasses import asdict
from typing import Any

STYLE_NAMES = {
    "pen_kai": "硬笔楷书 硬笔 | 硬筆楷書 硬筆",
    "kai": "楷书 楷体 | 楷書 楷體",
    "brush_kai": "毛笔楷书 | 毛筆楷書",
    "yan_zhenqing_kai": "颜真卿 颜体 | 顏真卿 顏體",
    "yu_shinan_kai": "虞世南",
    "zhao_mengfu_kai": "赵孟頫 赵体 | 趙孟頫 趙體 赵孟𫖯",
    "running": "行书 | 行書",
    "pen_running": "硬笔行书 | 硬筆行書",
    "lanting": "兰亭 兰亭序 | 蘭亭 蘭亭序",
    "wang_xizhi_running": "王羲之",
    "mi_fu_running": "米芾",
    "wang_duo_running": "王铎 | 王鐸",
    "cursive": "草书 | 草書",
    "kouzan_cursive": "衡山草书 | 衡山草書",
    "he_shaoji_clerical": "隶书 何绍基 | 隸書 何紹基",
    "seal": "篆书 | 篆書",
}
PRESET_NAMES = {
    "scroll": "立轴 条幅 | 立軸 條幅",
    "couplet": "对联 春联 | 對聯 春聯",
    "plaque": "匾额 | 匾額",
    "square": "斗方",
    "fan": "扇面",
    "seal": "印章",
    "letter": "信笺 | 信箋",
    "practice": "字帖",
    "strokes": "笔顺 | 筆順",
}


def by_name(table: dict[str, str]) -> dict[str, str]:
    """The English name for each Chinese one."""
    return {chinese: english for english, names in table.items() for chinese in names.replace("|", "").split()}


def listed(table: dict[str, str], english: str) -> list[str]:
    return table.get(english, "").partition("|")[0].split()


def style_record(style: Any) -> dict[str, Any]:
    """A `Style` as JSON gives it."""
    return asdict(style) | {"chinese": listed(STYLE_NAMES, style.name)}

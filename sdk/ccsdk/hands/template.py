"""The sheet that a user fills in: its characters, where its boxes and markers are, and its PDF.

A printed sheet must go on being read, so none of this may change under the same marker numbers.
"""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import printed
from ccsdk.layout.page import Bar, Page, Run, border
from ccsdk.layout.text import width
from ccsdk.output.saving import OutputFile, save_files, spool
from ccsdk.support.destinations import Destination, Out
from ccsdk.support.forking import delays_fork
from ccsdk.support.options import one_of, whole_number

CHARACTERS = {
    "simplified": (
        "丝保湾报述奥日节土评女月呢密针细阶政村测火怕力广私授目班均简固工好码车随厂立区股富方几独页伤急耳刀瞧"
        "席丰草益礼小灯罗律听款路雨人判率可千夫突现从户酸终越共未枪水林病补繁事诸财届天业儿襄销街文元鱼且短况"
        "大时画自分少所验输岭里合比巴亡闻尚皮莫馆精形性退需非革占衣甲牌称录散其己京九七束洋担算易厅化虎不去交"
        "台言包牛召岗死东翻成家般上用气品今白具双良号烧布全孩确离缺爱表义难曾中手至果斗毛云免句周旁止卷项妇世"
        "秀脚博电先音予医盖艺楚掉强争建鲜奇避场春站专了三父要珍无紧狐图编笑物老载贸掌直喝兵痛概出已及干黑骨怎"
        "鄂古毫向举列是底跟震异差联史风施次展示外祖配陵万回臣票午搜试之党究购墓罪登热各射后童船象归某喜被者由"
        "尽迎五步钱内士北规径写贵查告舞央以民母吉盛会邦粉存皇虚男承洪宣房俄忙甚前走竟光献息闭斯爷开睡互硬朱曲"
        "飞较须毕晚生而令略面封假剑索雄务众收为青乡久延绿刘蛋拿省西否饭解念历岁胡食段同遭帝察套欧年武始就考毒"
        "龙超驻采消即园炮色重脑跳刻调候友致预属动单亮的危蒙卡器切瓦集峰赛种或反深州吴抓杀岛真末张孔地片多疗齐"
        "茶美聚释康志高点入市鼓殖料议旅警领卫依行参式仍却效堂观身升二早灵础哥管理断速犯善此牙禁袁桥融取典类着"
    ),
    "traditional": (
        "雙樓擴液日蘭土追廳側訓月部鋼細守大呢火激工私婦力目車王第臉寧復址忙碼隨頁醫子幹折米二獨刀菜人獻產士雨"
        "變跡燈然古頓共傷次現可臣麼錢水未祖補趙則小飯諸究奪翻各魚示危兒康虎眼開自痛園品少千街暗峰橋尼世分非兄"
        "編養輸辦節成合元革巴母甲逐巨比夫皮莫震配牌巖精津衣束怕駐五喝學升黨其今牛光賽鮮莊掉秀童殖般天而包句召"
        "罷張景職塊入至果交令七始缺帝素並礎跳腦陵形上去手具免劍考步農離曾卷方珍氣要事文毛骨予執定穿春閉亮外站"
        "孩物不先父角友作盛屬建科換載風短舞韋狐有受樹異半於初迎越了回票病所炮調襄互紙出習壇也之奇瞧鄉視專中及"
        "言午全歐銷後式狀南另息貴墓射由雲禁略船吃某者胡承原靠港差北史亂央屆已久吉象業務尚房甚冷龍館且亡寫貿生"
        "就岸斯點拿毒粉鄂算情索硬席輪念晚須蛋片封舉展義藏豐來財武際假發野存省為以民延列幾會麗單即色遭兩查書率"
        "爺面體跟己九良掌槍攻衛是失皇軍齊卡宣釋化解博劇段用志否脫多爭瓦亞候年周被走致馬聯效刻喜過牙戶酸燒置毫"
        "深的固盡旅竟話頭內抓套善虛聽徑司集或她島州驗末藝需錄完飛切肉旁怎犯布區壁笑長批憲早慶孔裝真身實向茶老"
        "聚與速萬歲告預爾哥臨煙凡器印規平勝超鬥公此優課料華袁理仍食夠軟治引歷參市威忽汽斷特忠黃鼓寶終臺常魯君"
    ),
}
COLUMNS, ROWS = 10, 10
A_SHEET = COLUMNS * ROWS

# In millimetres.
PAPER, BOX = (210, 297), 16.5
_FIRST_BOX, _PITCH = (15.75, 33.0), (18, 24)
_MARKER, _HINT = 11, 5.2
_MARKER_PLACES = ((15.75, 12), (183.25, 12), (183.25, 273), (15.75, 273))

_SHEETS_A_SCRIPT = 10
_BOX_COLOUR, _HINT_COLOUR = "#b4b4b4", "#606060"
_ADVICE = {
    "simplified": "用深色笔，照平常的写法，每格一字。拍照时请拍全四角。",
    "traditional": "用深色筆，照平常的寫法，每格一字。拍照時請拍全四角。",
}


class Sheet(NamedTuple):
    script: str
    number: int

    @classmethod
    def of_marker(cls, marker: int) -> Sheet | None:
        script, number = divmod(marker // 4, _SHEETS_A_SCRIPT)
        sheet = cls(list(CHARACTERS)[script], number) if script < len(CHARACTERS) else None
        return sheet if sheet and sheet.chars else None

    @property
    def chars(self) -> str:
        return CHARACTERS[self.script][self.number * A_SHEET : (self.number + 1) * A_SHEET]

    def marker(self, corner: int) -> int:
        return 4 * (list(CHARACTERS).index(self.script) * _SHEETS_A_SCRIPT + self.number) + corner


def marker_dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)


def marker_corners(marker: int) -> np.ndarray:
    """Clockwise from its top left, as OpenCV finds them."""
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * _MARKER + _MARKER_PLACES[marker % 4]


def box_corner(index: int) -> tuple[float, float]:
    row, column = divmod(index, COLUMNS)
    return _FIRST_BOX[0] + column * _PITCH[0], _FIRST_BOX[1] + row * _PITCH[1]


@delays_fork
def template(out: Out, script: str = "simplified", count: int = A_SHEET) -> Report:
    """Writes a PDF to print, fill in and photograph for `learn`.

    Args:
        script: `simplified` or `traditional`.
        count: How many characters, up to 500. It is rounded up to whole sheets of 100.
    """
    from ccsdk.output.pdf import write_pdf

    destination = Destination(out, ["pdf"])
    script = one_of("script", script, tuple(CHARACTERS))
    count = whole_number("count", count, 1, len(CHARACTERS[script]))
    pages = [_page(Sheet(script, number)) for number in range(-(-count // A_SHEET))]
    outlines = (printed(letter.char).outline() for page in pages for letter in page.letters())
    file = spool(partial(write_pdf, pages=pages, outlines=outlines))
    return save_files([OutputFile(0, 1, file, Report())], destination)


def _page(sheet: Sheet) -> Page:
    bars = [bar for corner in range(4) for bar in _marker(sheet.marker(corner))]
    runs = [
        _centred(_ADVICE[sheet.script], PAPER[0] / 2, 14.5),
        _centred("Write as you usually do, with a dark pen, inside each box.", PAPER[0] / 2, 20.5),
        _centred(f"ccsdk, {sheet.script} {sheet.number + 1}. Keep all four corners in the photo.", PAPER[0] / 2, 278.5),
    ]
    for index, char in enumerate(sheet.chars):
        x, y = box_corner(index)
        bars += border(x, y, x + BOX, y + BOX, 0.2, _BOX_COLOUR)
        runs.append(_centred(char, x + BOX / 2, y - 3.6))
    in_cells = [Bar(*np.divide(bar[:5], _HINT).tolist(), bar.colour) for bar in bars]  # type: ignore[call-arg]
    return Page(PAPER[0] / _HINT, PAPER[1] / _HINT, _HINT, "#ffffff", runs, in_cells)


def _centred(text: str, x: float, y: float) -> Run:
    steps = list(map(width, text))
    return Run(text, steps, x / _HINT - sum(steps) / 2, y / _HINT, False, _HINT_COLOUR, printed=True)


def _marker(marker: int) -> list[Bar]:
    modules = cv2.aruco.generateImageMarker(marker_dictionary(), marker, 7)
    side, (left, top) = _MARKER / len(modules), _MARKER_PLACES[marker % 4]
    corners = [(left + column * side, top + row * side) for row, column in np.argwhere(modules == 0).tolist()]
    # They overlap a little, or a reader would show seams between them.
    return [Bar.filling(x - 0.03, y - 0.03, x + side + 0.03, y + side + 0.03, "#000000") for x, y in corners]

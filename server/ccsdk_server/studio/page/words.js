// The page's words, in English and in Chinese.

import { saveSetting, setting } from "./store.js";

/** @type {Record<string, [string, string]>} */
const WORDS = {
  write: ["Write", "书写"],
  read: ["Read", "识读"],
  hand: ["My hand", "我的笔迹"],
  otherLanguage: ["中文", "English"],
  noServer: ["The studio's server does not answer. Run ccsdk studio again.", "服务没有响应，请重新运行 ccsdk studio。"],
  close: ["Close", "关闭"],
  text: ["Text", "正文"],
  preset: ["Form", "版式"],
  style: ["Style", "字体"],
  title: ["Title", "题目"],
  signature: ["Signature", "落款"],
  seal: ["Seal", "印章"],
  date: ["Date", "日期"],
  sealCut: ["Its characters", "印文"],
  white: ["White on red", "白文"],
  red: ["Red on white", "朱文"],
  sealShape: ["Its shape", "印形"],
  squareSeal: ["Square", "方"],
  round: ["Round", "圆"],
  paper: ["Paper", "纸"],
  ink: ["Ink", "墨色"],
  usual: ["As the form has it", "随版式"],
  rice: ["Rice paper", "宣纸"],
  flecked: ["Red with gold", "洒金红纸"],
  silk: ["Silk", "绢"],
  stone: ["Rubbing", "拓片"],
  wood: ["Wood", "木"],
  whitePaper: ["White", "白纸"],
  black: ["Black", "墨"],
  blue: ["Blue-black", "蓝黑"],
  cinnabar: ["Cinnabar", "朱砂"],
  gold: ["Gold", "金"],
  forms: ["Characters", "字形"],
  asTyped: ["As typed", "照原文"],
  traditional: ["Traditional", "繁体"],
  simplified: ["Simplified", "简体"],
  scroll: ["Scroll", "立轴"],
  couplet: ["Couplet", "对联"],
  plaque: ["Plaque", "匾额"],
  square: ["Square", "斗方"],
  fan: ["Fan", "扇面"],
  letter: ["Letter", "信笺"],
  practice: ["Practice", "字帖"],
  plain: ["Plain", "横排"],
  command: ["Command", "命令行"],
  copied: ["Copied. This makes the same piece:", "已复制，可生成同一幅作品："],
  takes: ["Other takes of", "换一种写法："],
  hint: ["Choose a character to see other takes.", "点选一个字，可换写法。"],
  generated: ["Not in this hand, so generated:", "此家无此字，已生成："],
  doubtful: ["Doubtful:", "存疑："],
  pages: ["Pages:", "页数："],
  invitation: [
    "Drop or paste a picture of a page here, or open a PDF. Then drag a box round any character to look it up.",
    "把书法图片拖到这里或直接粘贴，也可以打开 PDF。框选任意一字即可查字。",
  ],
  open: ["Open", "打开"],
  photograph: ["Photograph", "拍照"],
  draw: ["Draw a character", "手写查字"],
  previous: ["Previous", "上一页"],
  next: ["Next", "下一页"],
  copies: ["A copy of", "所书为"],
  differs: ["Page / book:", "此本／通行本："],
  noWriting: ["No writing was found.", "没有找到文字。"],
  candidates: ["Candidates", "候选字"],
  correction: ["Or type it; leave it empty to remove it", "或直接输入；留空则删去"],
  correct: ["Correct", "改正"],
  lookUp: ["Look up", "查字"],
  clear: ["Clear", "重写"],
  needsTraining: [
    'To learn a hand, run pip install ".[train]" in the ccsdk folder, then start the studio again.',
    '学习笔迹需要先在 ccsdk 目录运行 pip install ".[train]"，再重新启动。',
  ],
  noSamples: [
    "Print the template, fill it in and upload a photo; or write on the screen. It takes 8 characters, and 100 do better.",
    "打印模板，写好后拍照上传；也可以直接在屏幕上写。至少 8 个字，100 个字效果更好。",
  ],
  collect: ["1. Give samples", "一、提供字样"],
  template: ["Template", "下载模板"],
  upload: ["Upload its photo", "上传照片"],
  onScreen: ["Write on the screen", "在屏幕上写"],
  pleaseWrite: ["Write", "请写"],
  keepIt: ["Keep, and go on", "保存，写下一个"],
  remove: ["Remove", "删去"],
  learn: ["2. Learn", "二、学习"],
  effort: ["For how long", "时长"],
  thorough: ["About two minutes", "约两分钟"],
  trial: ["A quick trial", "快速试一下"],
  start: ["Learn", "开始学习"],
  cancel: ["Cancel", "取消"],
  comparison: [
    "Yours above, and ccsdk's below, on characters that it did not learn from",
    "上为原迹，下为生成；这些字未参与学习",
  ],
  use: ["3. Use it", "三、使用"],
  writeInIt: ["Write in it", "用它书写"],
  getStyle: ["Download the style", "下载笔迹文件"],
  getFont: ["Download a font", "下载字库"],
  fontHolds: ["The font holds", "字库收字"],
  myText: ["Only my text", "只收正文用字"],
};

export const inChinese = () => setting("chinese", navigator.language.startsWith("zh"));

/** @param {string} key */
export const t = (key) => WORDS[key][Number(inChinese())];

export function translate() {
  document.documentElement.lang = inChinese() ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-text]")) {
    element.textContent = t(element.getAttribute("data-text") ?? "");
  }
}

export function switchLanguage() {
  saveSetting("chinese", !inChinese());
  translate();
}

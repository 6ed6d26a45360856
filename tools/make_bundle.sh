#!/usr/bin/env bash
# The recipe of the bundled models. The minutes are those of one CPU core: about 19 hours in all.
# The bundle's own first stages were run by earlier code, so this gives models like it, not the same bytes.
#
# usage: tools/make_bundle.sh DATA WORK [MINUTES]
#   DATA has the model card's Parquet files. The result is WORK/bundle, to be measured before it replaces sdk/ccsdk/bundle.
#   MINUTES, if given, is every stage's budget, for a rehearsal. Repeat the command to resume it.
set -euo pipefail
tools=$(realpath "$(dirname "$0")") data=$(realpath "$1") rehearsal=${3:-}
mkdir -p "$2" && cd "$2"
ln -sf "$data"/*.parquet .

train() { ccsdk-train "$1" --out "$2" --minutes "${rehearsal:-$3}" "${@:4}"; }
# A run that goes on from trained weights gains little by itself. The gain comes with the average.
average() { [ -e "$3" ] || python "$tools/average_weights.py" "$@"; }

# The writer: 38 hands, and then mostly the ten that are offered.
others=jason_5,jason_6,jason_8,kiloji,yomogi,yozfont,yusei_magic,zen_kurenaido,yuji_syuku
offered=(--batch-size 24 --data pen-kai.parquet@0.15 lanting.parquet@0.03
    'masters-running.parquet#wang_xizhi_running@0.16' 'masters-kai.parquet#yan_zhenqing_kai,yu_shinan_kai@0.13'
    'masters-clerical.parquet#he_shaoji_clerical@0.08' 'fonts.parquet#zhi_mang_xing@0.2'
    'fonts.parquet#tw_kai,ma_shan_zheng,long_cang@0.19' "fonts.parquet#$others@0.06")
train rcgan writer1 120 --data masters-{kai,running,clerical}.parquet pen-kai.parquet lanting.parquet \
    "fonts.parquet#$others,tw_kai,ma_shan_zheng,long_cang,zhi_mang_xing,liu_jian_mao_cao,kouzan_mouhitsu,kouzan_gyosho,kouzan_sousho,aoyagi_soseki"
train rcgan writer2 115 --from writer1 --learning-rate 8e-4 "${offered[@]}"
train rcgan writer3-run 113 --from writer2 --learning-rate 1e-3 "${offered[@]}"
average writer2 writer3-run writer3 0.7
train rcgan writer4-run 132 --from writer3 --learning-rate 8e-4 --seed 7 "${offered[@]}"
average writer3 writer4-run writer 0.8
train rcgan rows-run 10 --from writer --styles-only --batch-size 20 --data 'masters-kai.parquet#zhao_mengfu_kai@0.2' \
    'masters-running.parquet#mi_fu_running,wang_duo_running@0.4' 'fonts.parquet#liu_jian_mao_cao,kouzan_sousho@0.4'
average writer rows-run rows 0.5
python - <<'END'
from dataclasses import replace

from ccsdk.models.folder import BUNDLE, read_models, write_manifest

new, bundled = read_models("rows")["generator"], read_models(BUNDLE)["generator"]
write_manifest(new.folder, [replace(new, styles=bundled.generated_styles, aliases=bundled.aliases)])
END

# The recogniser: real glyphs and fonts; then also forms that the data lacks, cuts from pages, and recombined cursive.
[ -e scarce.parquet ] || python "$tools/write_scarce_forms.py" scarce.parquet
[ -e cuts.parquet ] || python "$tools/cut_composed_pages.py" cuts.parquet "$([ -n "$rehearsal" ] && echo 300 || echo 30000)" \
    cursive-train.parquet@0.55 masters-running.parquet@0.35 running-train.parquet@0.1
mix() {
    shares=(--validation 0.005 --data "cursive-train.parquet@$1" "fonts.parquet#liu_jian_mao_cao,kouzan_sousho@$2"
        "masters-running.parquet@$3" "running-train.parquet@$4" "masters-kai.parquet@$5" "masters-clerical.parquet@$6"
        "fonts.parquet@$7" "scarce.parquet@$8" "cuts.parquet@$9")
}
train em6 reader1 228 --data {cursive,running}-train.parquet masters-{kai,running,clerical}.parquet pen-kai.parquet \
    fonts.parquet scarce.parquet
mix 0.17 0.07 0.12 0.03 0.03 0.02 0.14 0.24 0.18
train em6 reader2-run 38 --from reader1 --learning-rate 8e-4 "${shares[@]}"
average reader1 reader2-run reader2 0.7
mix 0.2 0.1 0.22 0.03 0.04 0.03 0.15 0.13 0.1
train em6 reader3-run 132 --from reader2 --batch-size 192 --learning-rate 1.5e-3 --coarse 0.55 --recombine 0.27 "${shares[@]}"
average reader2 reader3-run reader3 0.5
mix 0.23 0.08 0.2 0.04 0.03 0.02 0.11 0.2 0.09
for seed in 1 2; do
    train em6 reader4-run$seed 42 --from reader3 --seed $seed --batch-size 192 --learning-rate 1e-3 --coarse 0.4 \
        --recombine 0.2 "${shares[@]}"
done
average reader3 reader4-run1 reader4-half 0.5
average reader4-half reader4-run2 reader4 0.333
# Then more real cursive, and the forms that it misreads in print.
more=(cursive-more.parquet@0.09 'more-fonts.parquet#mingjian_caoshu,aoyagi_kouzan_t@0.025')
mix 0.2 0.07 0.17 0.04 0.055 0.035 0.14 0.07 0.1
train em6 reader5-run 148 --from reader4 --batch-size 192 --learning-rate 8e-4 "${shares[@]}" "${more[@]}"
average reader4 reader5-run reader5 0.5
export-onnx reader5 --out judge --formats int8
[ -e misread.parquet ] || python "$tools/write_misread_forms.py" judge misread.parquet
mix 0.2 0.07 0.12 0.04 0.04 0.035 0.09 0.1 0.07
train em6 reader6-run 22 --from reader5 --batch-size 192 --learning-rate 3e-4 "${shares[@]}" "${more[@]}" misread.parquet@0.12
average reader5 reader6-run reader6 0.5
[ -e reader ] || python "$tools/sharpen_on_print.py" reader6 reader --print scarce.parquet misread.parquet --keep \
    cursive-train.parquet@0.35 cursive-more.parquet@0.1 masters-running.parquet@0.2 running-train.parquet@0.05 \
    masters-kai.parquet@0.05 masters-clerical.parquet@0.05 fonts.parquet@0.1 cuts.parquet@0.1

pages=(--data cursive-train.parquet@0.3 masters-running.parquet@0.3 running-train.parquet@0.05 masters-kai.parquet@0.08
    masters-clerical.parquet@0.07 fonts.parquet@0.2)
train detector detector1 60 --steps 11000 "${pages[@]}"
train detector detector2 60 --steps 5000 --from detector1 --learning-rate 1.5e-3 --seed 1 "${pages[@]}"
train detector detector3-run 30 --from detector2 --learning-rate 1.5e-3 --seed 2 "${pages[@]}"
average detector2 detector3-run detector 0.7

for checkpoint in rows reader detector; do
    export-onnx $checkpoint --out bundle --formats fp16 int8 torchscript --share-weights
done
# It has seen all of cursive-train, so its confidence is fitted on every fifth row of the test set.
ccsdk-train calibrate bundle --data cursive-test.parquet --every 5
python "$tools/make_packs.py" "$data" bundle

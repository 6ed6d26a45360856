"""Refits a recogniser's last layer, so that it tells clean forms apart and reads other pictures as it did.

A run sees each rare class only now and then, and so lets 鸟 drift towards 乌. Here every class is in every pass: the
bundled writer's variations of it, and the `--print` data. On the `--keep` data, which is worn and warped as in
training, the old answers are the targets. Measure the result on a font that it has not seen, then calibrate it.

usage: python tools/sharpen_on_print.py CHECKPOINT OUT --print PATH ... --keep PATH ...
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn import functional

import ccsdk
from ccsdk.glyph.source_font import is_han
from ccsdk.models.folder import read_models, write_manifest
from ccsdk.pictures import prepare
from ccsdk_training import augment
from ccsdk_training.checkpoint import load_network, save_weights
from ccsdk_training.data import Source
from ccsdk_training.data.clutter import clutter_frames
from ccsdk_training.data.dataset import Dataset, Sampler

VARIATIONS, KEPT, CLUTTER = 3, 60_000, 3000
STEPS, BATCH, RATE, FAITHFULNESS = 400, 512, 0.015, 4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkpoint")
parser.add_argument("out", type=Path)
for option in ("--print", "--keep"):
    parser.add_argument(option, nargs="+", type=Source.parse, required=True)
arguments = parser.parse_args()
model, random = read_models(arguments.checkpoint)["recognizer"], np.random.default_rng(0)
network = load_network(model)
head, network.classify = network.classify, torch.nn.Identity()
torch.manual_seed(0)


def features(frames, change=augment.resize):
    parts, frames = [], iter(frames)
    while batch := list(islice(frames, 256)):
        images = change(torch.from_numpy(np.array(batch))[:, None] / 255, model.side)
        with torch.autocast("cpu"):
            parts.append(network.embed(network.stages(images.contiguous(memory_format=torch.channels_last))).float())
    return torch.cat(parts)


def frames_of(data, pictures):
    return (frame for part in np.array_split(pictures, len(pictures) // 256 + 1) for frame in data.frames(part))


number_of = {char: number for number, char in enumerate(model.classes)}
printed, kept = Dataset(arguments.print), Dataset(arguments.keep)
exact = np.flatnonzero(printed.exact & np.isin(printed.labels, list(number_of)))
text = "".join(filter(is_han, model.classes)) * VARIATIONS
written = map(prepare, ccsdk.Engine().iter_glyphs(text, "kai", 128, 2, check=False))
clean = torch.cat([features(written), features(frames_of(printed, exact))])
labels = torch.tensor([number_of[char] for char in [*text, *printed.labels[exact]]])
chosen = Sampler(kept.with_shares(np.ones(len(kept))))(random, KEPT)
others = torch.cat([features(frames_of(kept, chosen), augment.strong), features(clutter_frames(CLUTTER, 1))])

weight, bias = head.weight.clone().requires_grad_(), head.bias.clone().requires_grad_()
optimizer = torch.optim.SGD([weight, bias], RATE, momentum=0.9)
for step in range(STEPS):
    optimizer.param_groups[0]["lr"] = RATE * min(1, 2 - 2 * step / STEPS)
    some, other = torch.randint(len(clean), (BATCH,)), others[torch.randint(len(others), (BATCH,))]
    loss = functional.cross_entropy(functional.linear(clean[some], weight, bias), labels[some], label_smoothing=0.1)
    loss += FAITHFULNESS * functional.cross_entropy(functional.linear(other, weight, bias), head(other).softmax(1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

weights = load_file(model.path("weights")) | {"classify.weight": weight.detach(), "classify.bias": bias.detach()}
sharpened = replace(model, folder=arguments.out.absolute())
write_manifest(sharpened.folder, [save_weights(sharpened, weights, load_file(model.path("aids")))])

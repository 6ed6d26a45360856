"""Makes a style file into a style that a back end can run.

A style holds no graph. Its weights go into the bundle's, which a CPU then needs quantised: that takes a few seconds,
so the result is cached.
"""

import errno
import io
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from ccsdk.backends import Backend, Network
from ccsdk.errors import BackendError, StyleError
from ccsdk.glyph import source_font
from ccsdk.hands.style_file import StyleFile, digest
from ccsdk.models.folder import BUNDLE, GeneratorModel, read_models
from ccsdk.support.cache import cache_folder, keep_in_cache, read_cached
from ccsdk.support.files import storage_errors
from ccsdk.writing.generator import GlyphGenerator, generator_inputs
from ccsdk.writing.sources import LoadedStyle, SampleSource

_ROOM_TO_LOAD = 100 * 2**20
_GOLDEN = ("source", "style", "jitter", "logits")
_CALIBRATION = "一口川永和心我國鬱齉囊之小飛書乙品林森鑫儿了丶瀚麗闕凹卜灬羲門韭"


def load_style(content: bytes, name: str, backend: Backend, cached: bool = True) -> LoadedStyle:
    """`name` is what errors call the file."""
    file, bundled = StyleFile.parse(content, name), cast(GeneratorModel, read_models(BUNDLE)["generator"])
    table = file.weights.get("styles.weight", np.zeros(0))
    if table.shape != (2, bundled.style_table.shape[1]) or not file.golden.keys() >= set(_GOLDEN):
        raise StyleError(f"{name}: damaged: it lacks its style table or its golden output")
    with storage_errors(f"unpack {name} in the temporary folder"), TemporaryDirectory(prefix="ccsdk-") as scratch:
        folder, style = Path(scratch), replace(file.style, name="hand")
        golden: dict[str, Any] = {key: file.golden[key] for key in _GOLDEN}
        np.savez(packed := io.BytesIO(), **golden)
        (folder / "golden.npz").write_bytes(packed.getvalue())
        np.save(folder / "styles.npy", table.astype(np.float32))
        model = replace(bundled, folder=folder, files={}, rows=["hand", "kai"], styles=[style], aliases={}, sources={})
        model = model.with_file("golden", folder / "golden.npz").with_file("styles", folder / "styles.npy")
        vector = model.style_table[0]
        try:
            if backend.name != "cpu":
                network = backend.load(_with_fp16(model, bundled, file))
            else:
                key = digest(content + bundled.files["fp16"].sha256.encode())[:24]
                network = _in_int8(
                    model, bundled, file, backend, cache_folder() / f"style-{key}.onnx" if cached else None
                )
        except (ValueError, BackendError) as error:
            if shutil.disk_usage(folder).free < _ROOM_TO_LOAD:  # The libraries that write there do not say so.
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise StyleError(f"{name} cannot be run: {error}") from error
    return LoadedStyle(file.style, [GlyphGenerator(model, lambda: network)], vector, [SampleSource(file.samples)])


def _with_fp16(model: GeneratorModel, bundled: GeneratorModel, file: StyleFile) -> GeneratorModel:
    from safetensors.numpy import save

    from ccsdk.backends.graphs.reweighting import with_weights

    paths = {role: model.folder / bundled.files[role].name for role in ("fp16", "weights", "torchscript")}
    paths["fp16"].write_bytes(with_weights(bundled.path("fp16"), file.weights).SerializeToString())
    paths["weights"].write_bytes(save(dict(file.weights)))
    shutil.copyfile(bundled.path("torchscript"), paths["torchscript"])
    for role, path in paths.items():
        model = model.with_file(role, path)
    return model


def _in_int8(
    model: GeneratorModel, bundled: GeneratorModel, file: StyleFile, backend: Backend, cached: Path | None
) -> Network:
    graph = model.folder / "int8.onnx"
    if cached:
        with suppress(OSError, BackendError):
            graph.write_bytes(read_cached(cached))
            return backend.load(model.with_file("int8", graph))

    from ccsdk.backends.graphs.quantization import quantize
    from ccsdk.backends.graphs.reweighting import folded_fp32, with_weights

    reweighted = with_weights(bundled.path("fp16"), file.weights)
    batches = [
        generator_inputs(
            model, [source_font.source(char).frame], [model.style_table[int(n % 8 == 7)]], [(n,) if n % 2 else None]
        )
        for n, char in enumerate(_CALIBRATION)
    ]
    with backend.explained("could not quantise it"):
        quantize(folded_fp32(reweighted, model.folder / "fp32.onnx"), batches, graph)
    network = backend.load(model.with_file("int8", graph))
    if cached:
        keep_in_cache(cached, graph.read_bytes())
    return network

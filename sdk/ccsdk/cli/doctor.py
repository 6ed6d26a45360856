"""Check the install, and say which back ends work and why the others do not.

The exit code is 1 if a model file is damaged, or if no back end works.
"""

import argparse
import platform
from importlib import metadata
from time import perf_counter

import ccsdk
from ccsdk.api.engine import Engine
from ccsdk.backends import AUTOMATIC, BACKENDS
from ccsdk.cli.options import add_model_option
from ccsdk.errors import CcsdkError
from ccsdk.models.folder import BUNDLE, models_with_bundle
from ccsdk.support.terminal import FAILED

RUN_CODE = ("torchscript", "tensorrt")
"""Naming these back ends vouches for files that can hold code, which no command may do for the user."""
_PACKAGES = ("numpy", "pillow", "onnxruntime", "onnxruntime-gpu", "torch", "tensorrt-cu13", "tensorrt-rtx-cu13")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_option(parser)


def run(arguments: argparse.Namespace) -> int:
    print(release())
    versions = installed()
    print(", ".join(f"{name} {version}" for name, version in versions.items()))
    if {"onnxruntime", "onnxruntime-gpu"} <= versions.keys():
        print("onnxruntime and onnxruntime-gpu clash: uninstall both, then install the one that you want")

    print("\nModels")
    models = models_with_bundle(arguments.model_dir).values()
    for model in models:
        for role in model.files:
            model.path(role)
        where = "bundled" if model.folder == BUNDLE else repr(str(model.folder))
        print(f"  {model.kind:<12} {where}, {len(model.files)} files intact")

    print("\nBack ends")
    working = []
    for name in BACKENDS:
        vouched = name not in RUN_CODE or arguments.model_dir is None
        try:
            print(f"  {name:<12} works: {_try(Engine(arguments.model_dir if vouched else None, name))}", end="")
            print("" if vouched else " (tried on the bundled models)")
            working.append(name)
        except CcsdkError as error:
            print(f"  {name:<12} unavailable: {error}")
    chosen = next((name for name in AUTOMATIC if name in working), None)
    print(f"\nauto uses {chosen}" if chosen else "\nNo back end works")
    return 0 if chosen else FAILED


def release() -> str:
    return f"ccsdk {ccsdk.__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"


def installed() -> dict[str, str]:
    """The version of each package that matters to a back end."""
    return {name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)}


def _try(engine: Engine) -> str:
    engine.recognize(engine.generate("永"))
    start = perf_counter()
    glyph = engine.generate("威")
    written = perf_counter()
    engine.recognize(glyph)
    times = f"writes in {1000 * (written - start):.1f} ms, reads in {1000 * (perf_counter() - written):.1f} ms"
    return f"{engine.device}, {times}"

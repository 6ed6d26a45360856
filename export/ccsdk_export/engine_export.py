"""`export-trt`: a checkpoint or a model folder to a model folder with FP16 TensorRT engines."""

from pathlib import Path

from ccsdk.backends.tensorrt import TensorRtBackend
from ccsdk.backends.tensorrt.library import RTX, TensorRt
from ccsdk.errors import BackendError
from ccsdk.models.folder import read_models
from ccsdk.support.extras import install_hint
from ccsdk.support.terminal import Say
from ccsdk_export.example_inputs import ExampleInputs
from ccsdk_export.model_export import export_model, on_cpu
from ccsdk_export.options import ExportOptions
from ccsdk_export.parity import ParityCheck
from ccsdk_export.staging import staged
from ccsdk_training.checkpoint import load_network


def export_engines(
    source: Path, out: Path, target: str | None = None, data: Path | None = None, report: Say = print
) -> None:
    """Builds for the GPU at hand and checks the engines on it; or, with TensorRT-RTX, builds for `target` unseen."""
    models = read_models(source).values()
    library, target, runner = _builder(target)
    role = library.engine_role(target)
    with staged(out, models, report) as stage:
        for model in models:
            exported = "fp16" in model.files
            if exported:
                model = stage.adopt(model, model.files)
            else:
                model = export_model(model, stage, ExportOptions(formats=("fp16", "int8"), data=data), report)
            check = ParityCheck(model, ExampleInputs(model, load_network(model), data), report)
            if exported:
                check("fp16", on_cpu(model, "fp16"))
            path = stage.folder / f"{model.kind}.{role}"
            path.write_bytes(library.build(model, target))
            stage.models[model.kind] = model = model.with_file(role, path)
            if isinstance(runner, TensorRtBackend):
                check("engine", runner.load(model))
            else:
                report(f"{model.kind:<10}  {path.name} was built but not run: {runner}")


def _builder(target: str | None) -> tuple[TensorRt, str, TensorRtBackend | str]:
    """The library to build with, the architecture, and either a back end to run the result or why there is none."""
    installed = TensorRt.installed()
    try:
        backend = TensorRtBackend(threads=1, named=True)
        if target in (None, backend.target):
            return backend.library, backend.target, backend
        reason = f"this machine's GPU is {backend.target}"
    except BackendError as error:
        reason = str(error)
    if RTX not in installed:
        raise BackendError(f"{reason}; {install_hint('building for an absent GPU', 'tensorrt-rtx')}")
    library = TensorRt(RTX)
    if target not in library.targets():
        raise BackendError(
            f"{reason}; to build without the card, pass --target with one of {', '.join(library.targets())}"
        )
    return library, target, reason

"""A checkpoint is a model folder that holds weights and need not hold graphs."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ccsdk.errors import ModelError
from ccsdk.models.folder import GeneratorModel, Model
from ccsdk.support.files import write_atomically
from ccsdk_training.networks import ARCHITECTURES

Tensors = Mapping[str, Tensor]


def load_network(model: Model) -> nn.Module:
    """The checkpoint's network, in FP32 and ready for inference."""
    if model.architecture not in ARCHITECTURES:
        raise ModelError(f"unknown architecture {model.architecture!r}; this release has {', '.join(ARCHITECTURES)}")
    weights = load_file(model.path("weights"))
    try:
        network = ARCHITECTURES[model.architecture](**model.options)
        network.load_state_dict(weights)
    except (TypeError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:300]
        raise ModelError(f"the {model.kind}'s weights do not fit {model.architecture}: {reason}") from error
    return network.eval().requires_grad_(False)


def in_fp16(network: nn.Module) -> nn.Module:
    """A copy whose checkpoint tensors are FP16. Others, such as the warp's grid, stay FP32."""
    halved = copy.deepcopy(network)
    for tensor in halved.state_dict(keep_vars=True).values():
        if tensor.is_floating_point():
            tensor.data = tensor.data.half()
    return halved


def weights_name(model: Model, role: str, tag: str = "") -> str:
    return f"{model.kind}{tag}{'.aids' if role == 'aids' else ''}.safetensors"


def save_weights[AnyModel: Model](
    model: AnyModel, weights: Tensors, aids: Tensors | None = None, tag: str = ""
) -> AnyModel:
    """Writes FP16 weights into the model's folder, and returns the model with those as its only files.

    `aids` are the weights of the networks that only training needs, under a prefix for each.
    """
    model.folder.mkdir(parents=True, exist_ok=True)
    model = replace(model, files={})
    if isinstance(model, GeneratorModel):  # Its packs stay behind.
        model = replace(model, styles=model.generated_styles, sources={})
    for role, tensors in (("weights", weights), ("aids", aids)):
        if tensors:
            path = model.folder / weights_name(model, role, tag)
            halved = {key: (t.half() if t.is_floating_point() else t).contiguous().cpu() for key, t in tensors.items()}
            write_atomically(path, save(halved))
            model = model.with_file(role, path)
    return model


def load_aid(model: Model, prefix: str) -> dict[str, Tensor]:
    """The weights of one of a checkpoint's training-only networks. Empty if it has none of that name."""
    return under(prefix, load_file(model.path("aids")) if "aids" in model.files else {})


def under(prefix: str, tensors: Tensors) -> dict[str, Tensor]:
    return {key.removeprefix(f"{prefix}."): tensor for key, tensor in tensors.items() if key.startswith(f"{prefix}.")}


def inherit(network: nn.Module, weights: Tensors, rows: Mapping[str, Sequence[int]] | None = None) -> None:
    """Starts a network from older weights. A tensor of another shape keeps its fresh values.

    `rows` is for tables of classes or styles: by key prefix, the old row of each new one, or -1 for none.
    """
    with torch.no_grad():
        for key, tensor in network.state_dict().items():
            old = weights.get(key)
            sources = next((torch.tensor(r) for prefix, r in (rows or {}).items() if key.startswith(prefix)), None)
            if old is not None and sources is not None:
                tensor[sources >= 0] = old[sources[sources >= 0]].to(tensor)
            elif old is not None and old.shape == tensor.shape:
                tensor.copy_(old)

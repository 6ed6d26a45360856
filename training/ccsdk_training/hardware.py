"""Where a run's tensors live, and how its processes agree."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from ccsdk.support.machine import keep_freed_memory
from ccsdk_training.data.cache import FrameFile, gather

_GPU_SHARE_FOR_DATA = 0.5


class Hardware:
    """One process's view. Under `torchrun` there is one for each GPU, or several on a CPU."""

    def __init__(self, owns_process: bool = True) -> None:
        """Inside another program, it must change no setting that belongs to the whole process."""
        self.on_gpu = torch.cuda.is_available()
        self.device, self.rank, self.processes = torch.device("cuda" if self.on_gpu else "cpu"), 0, 1
        if owns_process:
            self._accelerator = Accelerator(cpu=not self.on_gpu)
            self.rank, self.processes = self._accelerator.process_index, self._accelerator.num_processes
            if self.on_gpu:
                self.device = self._accelerator.device
                torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
            else:
                keep_freed_memory()
        if self.on_gpu:
            self.bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            self.bfloat16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))

    def place[Module: nn.Module](self, network: Module) -> Module:
        for name, weight in network.to(self.device).named_parameters():
            # Spectral norm flattens its weight at each use, which would be a copy if channels were last.
            if weight.ndim == 4 and "parametrizations" not in name:
                weight.data = weight.data.to(memory_format=torch.channels_last)
        return network

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values).to(self.device, non_blocking=True)

    def fast_precision(self) -> AbstractContextManager[Any]:
        # Cached casts would go stale inside a CUDA graph.
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False)

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replaces each tensor with its mean over all the processes."""
        if self.processes > 1:
            means = self._accelerator.reduce(torch.cat([tensor.flatten() for tensor in tensors]), "mean")
            for tensor, mean in zip(tensors, means.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))

    def agreed(self, *numbers: float) -> list[float]:
        """The mean of each number over all the processes, so that all of them decide alike."""
        if self.processes == 1:
            return list(numbers)
        values = self.tensor(numbers).float()
        self.average([values])
        return values.tolist()

    def finish(self) -> None:
        self._accelerator.end_training()


class FrameStore:
    """Frames for batches: held in the GPU's memory if they fit, or else read from their files."""

    def __init__(self, files: Sequence[FrameFile], hardware: Hardware) -> None:
        self._files, self._hardware = files, hardware
        self._starts = np.cumsum([0, *map(len, files)])
        self._resident: Tensor | None = None
        size = sum(file.array.nbytes for file in files)
        if hardware.on_gpu and size < _GPU_SHARE_FOR_DATA * torch.cuda.mem_get_info(hardware.device)[0]:
            self._resident = torch.empty(
                (self._starts[-1], *files[0].array.shape[1:]), dtype=torch.uint8, device=hardware.device
            )
            for file, start in zip(files, self._starts, strict=False):
                for rows in np.array_split(np.arange(len(file)), len(file) // 4096 + 1):
                    self._resident[start + rows] = hardware.tensor(file.take(rows))

    def take(self, rows: np.ndarray, files: np.ndarray | int = 0) -> Tensor:
        """N x 1 x 128 x 128, from 0 to 1."""
        if self._resident is not None:
            frames = self._resident[self._hardware.tensor(self._starts[files] + rows)]
        else:
            frames = self._hardware.tensor(gather(self._files, rows, files))
        return frames[:, None] / 255

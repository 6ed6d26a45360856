"""The training loop, the same for every recipe."""

import math
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch.utils.tensorboard import SummaryWriter

from ccsdk.errors import CcsdkError, InputError
from ccsdk.models.folder import models_in
from ccsdk.support.terminal import Say, on_signals, progress_bar
from ccsdk_training.cuda_graph import GraphedStep
from ccsdk_training.data import Source
from ccsdk_training.data.dataset import Dataset
from ccsdk_training.hardware import Hardware
from ccsdk_training.options import Options
from ccsdk_training.recipes import Recipe, recipe_for
from ccsdk_training.recipes.recipe import Batch, Losses
from ccsdk_training.run_folder import RunFolder

_FP16_LIMIT = 65_504


class DivergedError(CcsdkError):
    """A loss or a weight is no longer a number."""


def make_recipe(options: Options, hardware: Hardware, report: Say = print) -> Recipe:
    data = Dataset([Source.parse(text) for text in options.data], report)
    torch.manual_seed(options.seed)  # Every process starts from the same weights.
    return recipe_for(options)(options, data, models_in(options.start_from) if options.start_from else {}, hardware)


def train(options: Options, out: Path, report: Say = print) -> None:
    """Trains until the budget is spent, going on from what `out` holds. Ctrl-C or SIGTERM saves and stops."""
    hardware = Hardware()
    leads = hardware.rank == 0
    folder = RunFolder(out, options)
    report = report if leads else lambda line: None
    recipe = make_recipe(options, hardware, report)
    with ExitStack() as stack:
        log = None
        if leads:
            stack.enter_context(_alone_in(out))
            log = stack.enter_context(SummaryWriter(str(out / "log"), purge_step=folder.position.step + 1))
        folder.restore(recipe)
        if folder.position.step:
            report(f"Resuming at step {folder.position.step:,}")
        Loop(recipe, folder, log, report).run()
    hardware.finish()


class Loop:
    """Only the process with a `log` writes anything."""

    def __init__(self, recipe: Recipe, folder: RunFolder, log: SummaryWriter | None, report: Say) -> None:
        self._recipe, self._folder, self._log, self._report = recipe, folder, log, report
        self._options, self._hardware, self._position = recipe.options, recipe.hardware, folder.position
        graphed = self._hardware.on_gpu and self._hardware.processes == 1
        self._learn: Callable[[Batch], Losses] = GraphedStep(self._detached_step) if graphed else self._detached_step
        self._steps_a_look = 20 if self._hardware.on_gpu else 1  # Reading a loss makes the host wait for the GPU.
        self._recent: dict[str, float] = {}

    def run(self) -> None:
        options, position = self._options, self._position
        if self._progress() == 1 and self._folder.has_checkpoint_of_state():
            # Saving again would undo a calibration, an export or an edit that has been made there since.
            self._report("The budget is spent; raise --steps or --minutes to go on")
            return
        saved_at, stop = position.seconds, False
        signalled: list[int] = []  # So that the step can end, and be saved.
        with on_signals((signal.SIGINT, signal.SIGTERM), signalled.append), progress_bar(1000, "‰") as bar:
            while self._progress() < 1 and not stop:
                started = monotonic()
                self._record(self._take_steps())
                seconds, interrupted = self._hardware.agreed(monotonic() - started, len(signalled))
                position.seconds += seconds
                stop = interrupted > 0
                if self._log:
                    bar.set_postfix({"step": position.step, **self._recent}, refresh=False)
                    bar.update(int(1000 * self._progress()) - bar.n)
                if position.seconds - saved_at >= 60 * options.save_minutes and self._progress() < 1 and not stop:
                    bar.clear()
                    self._save()
                    saved_at = position.seconds
            bar.clear()
            self._save()
        if stop and self._progress() < 1:
            raise KeyboardInterrupt

    def _progress(self) -> float:
        """The share of the budget that is spent. With both kinds, the first to run out counts."""
        steps, minutes = self._options.steps or math.inf, self._options.minutes or math.inf
        return min(1, max(self._position.step / steps, self._position.seconds / 60 / minutes))

    def _take_steps(self) -> dict[str, float]:
        position = self._position
        for _ in range(self._steps_a_look):
            # No generator's state has to be saved: a step's randomness follows from its number.
            random = np.random.default_rng([self._options.seed, self._hardware.rank, position.step])
            torch.manual_seed(int(random.integers(2**62)))
            self._recipe.progress = self._progress()
            for optimizer in self._recipe.optimizers.values():
                optimizer.scale_rate(self._recipe.rate_factor(position.step, self._recipe.progress))
            losses = self._learn(self._recipe.batch(random))
            self._recipe.after_step(position.step)
            position.step += 1
            if position.step == self._options.steps:
                break
        return dict(zip(losses, self._hardware.agreed(*(loss.item() for loss in losses.values())), strict=True))

    def _detached_step(self, batch: Batch) -> Losses:
        return {name: loss.detach() for name, loss in self._recipe.step(batch).items()}

    def _record(self, losses: dict[str, float]) -> None:
        for name, loss in losses.items():
            if not math.isfinite(loss):
                raise self._diverged(f"the {name} loss is {loss}")
            self._recent[name] = loss + 0.95 * (self._recent.get(name, loss) - loss)
            if self._log:
                self._log.add_scalar(f"loss/{name}", loss, self._position.step)

    def _save(self) -> None:
        for name, tensor in self._recipe.networks.state_dict().items():
            if tensor.is_floating_point() and not tensor.abs().max() < _FP16_LIMIT:
                raise self._diverged(f"{name} is NaN, or too large for FP16")
        if self._log is None:
            return
        step, review = self._position.step, self._recipe.review()
        self._folder.save_state(self._recipe)
        self._folder.save_checkpoint(review)
        for name, figure in review.figures.items():
            self._log.add_scalar(f"validation/{name}", figure, step)
        self._log.add_image("samples", np.asarray(review.sheet), step, dataformats="HW")
        self._log.flush()
        rate = step * self._options.batch_size * self._hardware.processes / self._position.seconds
        figures = "".join(f"  {name} {value:.3f}" for name, value in (self._recent | review.figures).items())
        self._report(f"step {step:,}  {self._position.seconds / 60:.1f} min  {rate:,.1f} pictures/s{figures}")

    def _diverged(self, cause: str) -> DivergedError:
        return DivergedError(
            f"{cause} at step {self._position.step:,}. The last good checkpoint, if there was one, is still in "
            f"{str(self._folder.path)!r}: go on from it with --from, a lower --learning-rate and another --out"
        )


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing to {str(folder)!r}") from None
    with lock:
        yield

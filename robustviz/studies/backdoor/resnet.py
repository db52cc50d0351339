"""A residual network for small colour images (He, Zhang, Ren and Sun 2016), and its training."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robustviz.records import Indices, Matrix
from robustviz.studies.backdoor.experiment import Images, Pixels

WIDTHS = (16, 32, 64)
BATCH, PEAK_RATE, DECAY = 128, 0.1, 2e-4
SHIFT = 4  # training images are moved by up to this many pixels, and mirrored


def _convolution(before: int, after: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after))


class _Block(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.stride, self.added = after // before, after - before
        self.change = nn.Sequential(
            _convolution(before, after, self.stride), nn.ReLU(), _convolution(after, after)
        )

    def forward(self, x: Tensor) -> Tensor:
        same = functional.pad(x[:, :, :: self.stride, :: self.stride], (0, 0, 0, 0, 0, self.added))
        return torch.relu(same + self.change(x))


def _layers(blocks: int, classes: int, generator: torch.Generator) -> nn.Sequential:
    """Built without values and filled from `generator`, so torch's global one is left alone."""
    widths = [WIDTHS[0], *np.repeat(WIDTHS, blocks).tolist()]
    with torch.device("meta"):
        layers = nn.Sequential(
            *(_convolution(3, widths[0]), nn.ReLU(), *map(_Block, widths, widths[1:])),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], classes, bias=False)),
        )
    for layer in layers.to_empty(device="cpu").modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight, generator=generator)
        elif isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
    return layers


class ResNet:
    """6 `blocks` + 2 layers, trained on a GPU if there is one. `progress` hears of each epoch."""

    def __init__(
        self, images: Images, blocks: int, epochs: int, seed: int, progress: Callable[[int], object]
    ) -> None:
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        generator = torch.Generator().manual_seed(seed)
        self._layers = _layers(blocks, int(images.labels.max()) + 1, generator).to(self._device)
        pixels, labels = self._tensor(images.pixels), torch.tensor(images.labels).to(self._device)
        batches = max(len(labels) // BATCH, 1)
        optimiser = torch.optim.SGD(self._layers.parameters(), weight_decay=DECAY)
        # It sets the momentum as well as the rate, from 0.95 to 0.85 and back.
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, epochs * batches)
        for epoch in range(1, epochs + 1):
            for rows in torch.randperm(len(labels), generator=generator).tensor_split(batches):
                guesses = self._layers(_moved(pixels[rows], generator))
                optimiser.zero_grad()
                functional.cross_entropy(guesses, labels[rows]).backward()
                optimiser.step()
                schedule.step()
            progress(epoch)
        self._layers.eval()

    def predict(self, pixels: Pixels) -> Indices:
        return self._through(self._layers, pixels).argmax(axis=1)

    def represent(self, pixels: Pixels) -> Matrix:
        return self._through(self._layers[:-1], pixels)

    @torch.no_grad()
    def _through(self, layers: nn.Module, pixels: Pixels) -> Matrix:
        outputs = [layers(batch).cpu() for batch in self._tensor(pixels).split(4 * BATCH)]
        return torch.cat(outputs).double().numpy()

    def _tensor(self, pixels: Pixels) -> Tensor:
        return (torch.from_numpy(pixels).to(self._device).permute(0, 3, 1, 2) - 0.5) * 4


def _moved(batch: Tensor, generator: torch.Generator) -> Tensor:
    """Each image shifted at random, and half of them mirrored."""
    n, _, height, width = batch.shape
    down, across = torch.randint(2 * SHIFT + 1, (2, n, 1), generator=generator)
    rows, columns = down + torch.arange(height), across + torch.arange(width)
    columns = torch.where(torch.rand(n, 1, generator=generator) < 0.5, columns, columns.flip(1))
    padded = functional.pad(batch, [SHIFT] * 4).permute(0, 2, 3, 1)
    moved = padded[torch.arange(n)[:, None, None], rows[:, :, None], columns[:, None, :]]
    return moved.permute(0, 3, 1, 2)

"""A fit's own source of randomness."""

import numpy as np
import torch
from torch import Tensor


class Noise:
    """Draws on the CPU and hands over on `device`, so a seed means the same on every device."""

    def __init__(self, rng: np.random.Generator, device: torch.device) -> None:
        self.device = device
        self._source = torch.Generator().manual_seed(int(rng.integers(2**63)))

    def normal(self, *size: int) -> Tensor:
        return torch.randn(size, generator=self._source, dtype=torch.float32).to(self.device)

    def uniform(self, *size: int) -> Tensor:
        return torch.rand(size, generator=self._source, dtype=torch.float32).to(self.device)

    def directions(self, count: int, d: int) -> Tensor:
        return torch.nn.functional.normalize(self.normal(count, d))

    def permutation(self, count: int) -> Tensor:
        return torch.randperm(count, generator=self._source).to(self.device)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)


def to_array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().double().numpy()

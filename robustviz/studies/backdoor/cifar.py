"""Reading CIFAR-10 from a folder, in either form that its authors publish."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from robustviz.studies.backdoor.experiment import Images

CLASSES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
SHAPE, IMAGE_BYTES = (3, 32, 32), 3072


def read_cifar(folder: Path) -> tuple[Images, Images]:
    """The training and the test images, from the batch files in the folder or one level below."""
    return _batches(folder, "data_batch_[1-5]"), _batches(folder, "test_batch")


def _batches(folder: Path, name: str) -> Images:
    patterns = (f"{below}{name}{ending}" for below in ("", "*/") for ending in (".bin", ""))
    paths = next(filter(None, (sorted(folder.glob(pattern)) for pattern in patterns)), None)
    if paths is None:
        raise ValueError(f"{folder} holds no {name}: unpack the CIFAR-10 archive there.")
    records = np.vstack([_records(path) for path in paths])
    pixels = records[:, 1:].reshape(-1, *SHAPE).transpose(0, 2, 3, 1) / np.float32(255)
    return Images(pixels, records[:, 0].astype(np.intp))


def _records(path: Path) -> np.ndarray:
    """A row for each image: its label, then its bytes."""
    try:
        if path.suffix == ".bin":
            records = np.fromfile(path, np.uint8).reshape(-1, 1 + IMAGE_BYTES)
        else:
            with path.open("rb") as file:
                batch = _ArraysOnly(file, encoding="bytes").load()
            labels = np.array(batch[b"labels"], np.uint8)
            records = np.column_stack([labels, batch[b"data"].reshape(-1, IMAGE_BYTES)])
        if records[:, 0].max() >= len(CLASSES):
            raise ValueError("it has a label above 9")
    except (ValueError, KeyError, TypeError, EOFError, pickle.UnpicklingError) as cause:
        raise ValueError(f"{path} is not a CIFAR-10 batch: {cause}") from cause
    return records


class _ArraysOnly(pickle.Unpickler):
    """A pickle can run any code, and a CIFAR batch needs only what rebuilds an array."""

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in _ARRAY_PARTS:
            return _ARRAY_PARTS[name]
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")


_ARRAY_PARTS = {
    "ndarray": np.ndarray,
    "dtype": np.dtype,
    "_reconstruct": np.empty(0).__reduce__()[0],
}

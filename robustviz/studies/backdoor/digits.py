"""scikit-learn's digits and a small network: the experiment in a few seconds, offline."""

from functools import partial

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from robustviz.records import Indices, Matrix
from robustviz.studies.backdoor.experiment import Attack, Experiment, Images, Pixels

TEST_SHARE = 0.25
# Each 8 × 8 digit is copied to random places on a canvas this much larger. As in photographs,
# position then outweighs content in the pixels; centred digits would give the poison away.
PLAY, COPIES = 2, 4
# A narrower last layer, or more weight decay, keeps less of the trigger for the defence to find.
HIDDEN, EPOCHS, BATCH, RATE = (128, 128), 16, 128, 5e-3


class SmallNetwork:
    """A perceptron with two hidden layers. It draws on no generator but its own."""

    def __init__(self, images: Images, seed: int) -> None:
        self._model = MLPClassifier(
            HIDDEN,
            batch_size=BATCH,
            learning_rate_init=RATE,
            random_state=np.random.RandomState(seed),
        )
        history = []
        for _ in range(EPOCHS):
            self._model.partial_fit(flat(images.pixels), images.labels, classes=range(10))
            history.append([each.copy() for each in self._parameters])
        # The last epoch's accuracy varies by points; that of the later epochs' mean is steady.
        for number, parameter in enumerate(self._parameters):
            parameter[:] = np.mean([epoch[number] for epoch in history[EPOCHS // 2 :]], axis=0)

    @property
    def _parameters(self) -> list[Matrix]:
        return [*self._model.coefs_, *self._model.intercepts_]

    def predict(self, pixels: Pixels) -> Indices:
        return self._model.predict(flat(pixels))

    def represent(self, pixels: Pixels) -> Matrix:
        layer = flat(pixels)
        for weights, bias in zip(self._model.coefs_[:-1], self._model.intercepts_, strict=False):
            layer = np.maximum(layer @ weights + bias, 0)
        return layer.astype(np.float64)


def flat(pixels: Pixels) -> Pixels:
    return pixels.reshape(len(pixels), -1)


def digits_experiment(attack: Attack) -> Experiment:
    """The attack's seed also splits the digits and starts the networks."""
    rng, digits = np.random.default_rng(attack.seed), load_digits()
    images = Images((digits.images / 16).astype(np.float32), digits.target)
    order = rng.permutation(len(images.labels))
    test, training = np.split(order, [int(TEST_SHARE * len(order))])
    placed = (_scattered(images.of(np.repeat(rows, COPIES)), rng) for rows in (training, test))
    return Experiment(next(placed), next(placed), attack, partial(SmallNetwork, seed=attack.seed))


def _scattered(images: Images, rng: np.random.Generator) -> Images:
    n, side = len(images.labels), images.pixels.shape[1] + PLAY
    padded = np.pad(images.pixels, [(0, 0), (PLAY, PLAY), (PLAY, PLAY)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (side, side), axis=(1, 2))
    down, across = rng.integers(0, PLAY + 1, (2, n))
    return Images(windows[np.arange(n), down, across], images.labels)

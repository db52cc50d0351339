"""Real tables that ship with the product, as the files that an analyst would upload."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Example:
    label: str
    file_name: str
    credit: str
    content: Callable[[], bytes]


def _penguins() -> bytes:
    return files("robustviz.tables").joinpath("data/penguins.csv").read_bytes()


def _mistyped_penguins() -> bytes:
    typos = {
        b"Adelie,Torgersen,38.6,21.2,191,3800": b"Adelie,Torgersen,386,21.2,191,3800",
        b"Adelie,Dream,39.5,16.7,178,3250": b"Adelie,Dream,16.7,39.5,178,3250",
        b"Gentoo,Biscoe,46.1,13.2,211,4500": b"Gentoo,Biscoe,46.1,13.2,211,4.5",
        b"Chinstrap,Dream,46.5,17.9,192,3500": b"Chinstrap,Dream,46.5,17.9,-999,3500",
    }
    content = _penguins()
    for true, mistyped in typos.items():
        content = content.replace(true, mistyped)
    return content


def _wine() -> bytes:
    from sklearn.datasets import load_wine  # slow to import, and only this example needs it

    wine = load_wine(as_frame=True)
    cultivar = wine.target.map(dict(enumerate("ABC"))).rename("cultivar")
    return cultivar.to_frame().join(wine.data).to_csv(index=False, float_format="%g").encode()


EXAMPLES = {
    "penguins": Example(
        "Palmer penguins",
        "penguins.csv",
        "Collected by Kristen Gorman and the Palmer Station LTER; published as palmerpenguins by "
        "Allison Horst, Alison Hill and Kristen Gorman. CC0.",
        _penguins,
    ),
    "mistyped": Example(
        "Penguins with four typos",
        "penguins_mistyped.csv",
        "The Palmer penguins (Gorman, Horst and Hill; CC0), into which we put a lost decimal "
        "point, two swapped cells, a wrong unit and a -999.",
        _mistyped_penguins,
    ),
    "wine": Example(
        "Italian wines",
        "wine.csv",
        "Forina and others, from the UCI Machine Learning Repository, as bundled in scikit-learn.",
        _wine,
    ),
}

"""The talk's CIFAR-10 experiment: `python -m robustviz.studies.backdoor FOLDER`."""

from pathlib import Path
from typing import Annotated

import typer

from robustviz.estimators.base import checked_eps
from robustviz.estimators.signatures import METHODS
from robustviz.studies.backdoor.cifar import CLASSES, read_cifar
from robustviz.studies.backdoor.experiment import TRIGGERS, Attack, Experiment, Images
from robustviz.studies.backdoor.resnet import SHIFT, ResNet

app = typer.Typer(add_completion=False)


@app.command()
def main(
    folder: Annotated[Path, typer.Argument(help="The unpacked CIFAR-10, binary or Python.")],
    source: Annotated[str, typer.Option(help="The class that gets the trigger.")] = "airplane",
    target: Annotated[str, typer.Option(help="The label that it is given.")] = "bird",
    trigger: Annotated[str, typer.Option(help=", ".join(TRIGGERS))] = "x",
    eps: Annotated[float, typer.Option(help="The poisoned share of the target label.")] = 0.1,
    blocks: Annotated[int, typer.Option(min=1, help="In each stage; 5 is a ResNet-32.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="For each of the four networks.")] = 100,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Plant a backdoor in a ResNet, remove it with each score, and print the talk's table."""

    def train(images: Images) -> ResNet:
        def progress(epoch: int) -> None:
            typer.echo(f"{len(images.labels):,} images: epoch {epoch} of {epochs}", err=True)

        return ResNet(images, blocks, epochs, seed, progress)

    try:
        for name, known in ((source, CLASSES), (target, CLASSES), (trigger, tuple(TRIGGERS))):
            if name not in known:
                raise ValueError(f"{name!r} is not one of {', '.join(known)}.")
        attack = Attack(
            CLASSES.index(source), CLASSES.index(target), trigger, checked_eps(eps), seed, SHIFT
        )
        experiment = Experiment(*read_cifar(folder), attack, train)
    except (ValueError, OSError) as cause:
        typer.echo(cause, err=True)
        raise typer.Exit(2) from cause
    rows = [{"Score": label, **experiment.table_row(name)} for name, label in METHODS.items()]
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        typer.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    app()

"""Output files, which are written whole or not at all, and never over the input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path


class OutputError(Exception):
    """An output cannot be written. The message names the cause, on one line."""


def check_outputs(source: Path, outputs: Iterable[Path]) -> None:
    """Refuse before the work starts, rather than after it."""
    taken = [source]
    for path in outputs:
        if _same_file(path, source):
            raise OutputError(f"{path} is the input file, which is never overwritten.")
        if any(_same_file(path, other) for other in taken):
            raise OutputError(f"{path} is given for two outputs.")
        if path.exists() and not path.is_file():
            raise OutputError(f"{path} is not an ordinary file.")
        if not path.resolve().parent.is_dir():
            raise OutputError(f"The folder of {path} does not exist.")
        taken.append(path)


def write_whole(contents: Mapping[Path, Iterable[bytes]]) -> None:
    """Write each file beside its place, and move them there once all are complete."""
    drafts: dict[Path, Path] = {}
    try:
        for path, chunks in contents.items():
            drafts[path] = draft = beside(path)
            with draft.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, draft)  # a private file stays private
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def beside(path: Path) -> Path:
    """A hidden, unused name in the same folder, from which a move to `path` is atomic."""
    return path.resolve().with_name(f".{secrets.token_hex(8)}.part")


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()

"""Replace a folder in one step, so that a failure or a kill leaves the old one or the new one."""

import ctypes
import glob
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from veracity.errors import OutputError, VeracityError
from veracity.progress import announce


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no one else writes to `path`, and remove the drafts of writers that were killed.

    A thread may take the lock again while it holds it. The system frees it when a process dies.
    """
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)
    try:
        # The library would wait for ever for a file that cannot be made.
        target.parent.mkdir(parents=True, exist_ok=True)
        Path(lock.lock_file).touch()
        try:
            lock.acquire(blocking=False)
        except Timeout:
            announce(f"waiting for another run that writes to {path}")
            lock.acquire()
    except OSError as error:
        raise _unwritable(path, error) from error
    try:
        for draft in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 12}.draft"):
            shutil.rmtree(draft, ignore_errors=True)
        yield
    finally:
        if lock.lock_counter == 1:  # whoever waits on this file sees it go, and makes another
            with suppress(OSError):
                Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def replacing_folder(path: Path, own: Collection[str]) -> Iterator[Path]:
    """Yield an empty folder, and put it in the place of `path` when all went well.

    Whatever `path` holds apart from the names in `own` is the user's, and is carried over.
    Call it while `locked`.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}.draft")
    try:
        draft.mkdir(parents=True)
        yield draft
        _flush(draft)
        if target.exists():
            _carry_over(target, draft, own)
            _exchange(draft, target)
        else:
            draft.rename(target)
    except VeracityError as error:
        error.args = (str(error).replace(str(draft), str(path)),)
        raise
    except (OSError, pl.exceptions.ComputeError) as error:
        raise _unwritable(path, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _unwritable(path: Path, error: Exception) -> OutputError:
    cause = getattr(error, "strerror", None) or error
    return OutputError(f"{path} cannot be written: {cause}. Choose another place.")


def _flush(folder: Path) -> None:
    for file in folder.rglob("*"):
        if file.is_file():
            with file.open("rb+") as opened:
                os.fsync(opened.fileno())


def _carry_over(old: Path, new: Path, own: Collection[str]) -> None:
    shutil.copymode(old, new)
    for entry in old.iterdir():
        if entry.name in own:
            continue
        copy = new / entry.name
        if copy.exists():
            raise OutputError(f"{entry} is not part of the result and would be lost. Move it.")
        if entry.is_dir() and not entry.is_symlink():
            shutil.copytree(entry, copy, symlinks=True)
        else:
            shutil.copy2(entry, copy, follow_symlinks=False)


def _exchange(one: Path, other: Path) -> None:
    """Swap two folders: at once where the system can, and otherwise by three renames."""
    names = os.fsencode(one), os.fsencode(other)
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "renameat2"):
        at_cwd, rename_exchange = -100, 2
        if libc.renameat2(at_cwd, names[0], at_cwd, names[1], rename_exchange) == 0:
            return
    aside = one.with_suffix(".old")
    other.rename(aside)
    try:
        one.rename(other)
    except BaseException:
        aside.rename(other)
        raise
    aside.rename(one)

"""Optional dependencies, with a message that says what to install."""

from importlib.util import find_spec

from veracity.errors import MissingExtraError


def require(extra: str, *packages: str) -> None:
    """Refuse the job unless the top-level `packages`, which come with `extra`, are installed."""
    missing = [package for package in packages if find_spec(package) is None]
    if missing:
        raise MissingExtraError(
            f"this needs {', '.join(missing)}, from the '{extra}' extra. "
            f'In the veracity checkout, run: pip install ".[{extra}]"'
        )

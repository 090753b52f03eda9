"""Where shipped data and downloads live."""

import os
from pathlib import Path

DATA = Path(os.path.abspath(__file__)).parent.parent / "data"


def cache_folder(name: str) -> Path:
    """A folder for what is downloaded once and shared by every build."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "goldcall"
    folder = Path(os.environ.get("GOLDCALL_CACHE") or default).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder

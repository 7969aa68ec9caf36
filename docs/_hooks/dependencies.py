"""Detects a change to any file that a page's code could load: the library, analyses and data."""

from importlib.util import cache_from_source
from pathlib import Path, PurePosixPath

from docs._hooks.paths import is_page_path

WATCHED_DIRECTORIES = ("decoding", "docs")
# No page's code reads these files, so changing them does not invalidate cached results.
IGNORED_PATTERNS = [
    "docs/_figures/**",
    "docs/_digests.txt",
    "docs/_search.yml",
    "docs/_theme/**",
    *(f"docs/**/*.{extension}" for extension in ("css", "js", "png", "jpg", "webp", "svg")),
    # Editors' swap, backup and temporary files.
    "**/.*",
    "**/*~",
    "**/#*#",
    "docs/e[ns]/*.tmp*",
]

type FileStats = dict[str, tuple[int, int, int]]  # path -> (mtime_ns, ctime_ns, size in bytes)


def stat_dependencies(root: Path) -> FileStats:
    """Return the modification time, change time and size of each file, by path."""
    stats = {}
    for watched_directory in WATCHED_DIRECTORIES:
        for directory, subdirectories, filenames in (root / watched_directory).walk():
            subdirectories[:] = [name for name in subdirectories if name != "__pycache__"]
            prefix = directory.relative_to(root).as_posix()
            for filename in filenames:
                try:
                    stat = (directory / filename).stat()
                except FileNotFoundError:  # An editor has just replaced it, or it is a broken link.
                    continue
                stats[f"{prefix}/{filename}"] = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
    return stats


def find_changed_dependencies(previous_stats: FileStats, current_stats: FileStats) -> set[str]:
    changed_paths = {path for path, _ in previous_stats.items() ^ current_stats.items()}
    return {path for path in changed_paths if not _is_ignored(path)}


def delete_bytecode(paths: set[str], root: Path) -> None:
    """Delete the cached bytecode of each .py file in `paths`.

    Python validates a .pyc by its source's size and mtime in whole seconds, so it can miss an edit.
    """
    for path in paths:
        if path.endswith(".py"):
            Path(cache_from_source(str(root / path))).unlink(missing_ok=True)


def _is_ignored(path: str) -> bool:
    return is_page_path(path) or any(map(PurePosixPath(path).full_match, IGNORED_PATTERNS))

"""Builds the wheel and the source archive that the site offers for download."""

import shutil
import subprocess
import tempfile
from pathlib import Path

lazy from hatchling.builders.sdist import SdistBuilder
lazy from hatchling.builders.wheel import WheelBuilder


def build_archives(root: Path) -> dict[str, bytes]:
    """Package the files that pyproject.toml includes, except any that git does not track."""
    paths = {Path(file.relative_path) for file in SdistBuilder(str(root)).recurse_project_files()}
    if (root / ".git").exists():
        tracked_paths = subprocess.check_output(
            ["git", "ls-files", "-z"], cwd=root, encoding="utf-8"
        )
        paths &= set(map(Path, tracked_paths.split("\0")))
    with (
        tempfile.TemporaryDirectory() as source_directory,
        tempfile.TemporaryDirectory() as output_directory,
    ):
        for path in paths:
            (source_directory / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / path, source_directory / path)
        for builder in (SdistBuilder(source_directory), WheelBuilder(source_directory)):
            list(builder.build(directory=output_directory, versions=["standard"]))
        return {
            f"downloads/{file.name}": file.read_bytes() for file in Path(output_directory).iterdir()
        }

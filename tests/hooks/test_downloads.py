"""Tests for the wheel, the source archive and the Open Graph image that a build publishes."""

import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from docs._hooks.artifacts import downloads
from tests.support.checkout import REPRODUCIBLE_BUILD_ENV

ROOT = Path(__file__).parents[2]
# Files that the archives must exclude even outside a Git repository.
IGNORED_FILES = [
    ".env",
    "notes.md",
    "decoding/.env",
    "docs/assets/.DS_Store",
    "docs/_analysis/key.pem",
    "protocol-results/answers.csv",
    "tests/__pycache__/a.pyc",
    "site/index.html",
]
# Files that the archives exclude only because Git does not track them.
UNTRACKED_FILES = [
    "decoding/scratch.py",
    "docs/_analysis/my-questions.csv",
    "docs/assets/photo.png",
]


def read_archives(site):
    return {f"downloads/{file.name}": file.read_bytes() for file in (site / "downloads").iterdir()}


@pytest.fixture
def extracted_source(site, tmp_path):
    (archive,) = site.glob("downloads/*.tar.gz")
    with tarfile.open(archive) as source:
        source.extractall(tmp_path, filter="data")
    return next(tmp_path.iterdir())


def write_private_files(root, paths):
    for path in paths:
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text("private")


def test_source_archive_contains_every_tracked_file(extracted_source):
    if not (ROOT / ".git").exists():
        pytest.skip("requires a Git repository")
    tracked_paths = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    archived_paths = {
        file.relative_to(extracted_source).as_posix()
        for file in extracted_source.rglob("*")
        if file.is_file()
    }
    assert archived_paths - {"PKG-INFO"} == set(tracked_paths), (
        "update the sdist file list in pyproject.toml"
    )


def test_archives_are_reproducible_and_exclude_untracked_files(site, extracted_source, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", REPRODUCIBLE_BUILD_ENV["SOURCE_DATE_EPOCH"])
    write_private_files(extracted_source, IGNORED_FILES)
    assert downloads.build_archives(extracted_source) == read_archives(site)

    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *command], cwd=extracted_source, check=True)
    write_private_files(extracted_source, UNTRACKED_FILES)
    assert downloads.build_archives(extracted_source) == read_archives(site)


def test_wheel_contains_only_the_library(site):
    (wheel,) = site.glob("downloads/*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"decoding"}
    assert "decoding/py.typed" in names


def test_open_graph_image_is_generated_for_each_language(site):
    images = [site / "preview.png", site / "en/preview.png"]
    assert images[0].read_bytes() != images[1].read_bytes()
    for image in images:
        assert Image.open(image).size == (1200, 630)
        html = (image.parent / "lab/index.html").read_text(encoding="utf-8")
        assert '<meta property="og:image" content="../preview.png">' in html

"""A temporary copy of the project's sources, which a test can modify and build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# The console script that users run. `python -m mkdocs` would add the working directory to sys.path.
MKDOCS_EXECUTABLE = Path(sys.executable).with_name("mkdocs")
# Fixes the timestamps in the sitemap and the archives.
REPRODUCIBLE_BUILD_ENV = {"SOURCE_DATE_EPOCH": os.environ.get("SOURCE_DATE_EPOCH", "1700000000")}


class Checkout:
    """A copy, in `root`, of the files that a site build reads."""

    def __init__(self, root):
        self.root = root
        ignore_caches = shutil.ignore_patterns("__pycache__")
        for directory in ("docs", "decoding"):
            shutil.copytree(ROOT / directory, root / directory, ignore=ignore_caches)
        for filename in ("mkdocs.yml", "pyproject.toml", "README.md"):
            shutil.copy(ROOT / filename, root)

    def delete_pages(self, except_names=()):
        """Delete every page that is not in `except_names`, so that the build is faster."""
        (self.root / "README.md").write_text("# Fewer pages\n", encoding="utf-8")
        # Empty the search keywords and the list of low-ranked pages, which name deleted pages.
        (self.root / "docs/_search.yml").write_text("{subjects: {}, manuals: []}", encoding="utf-8")
        # Renaming the key disables the generation of data files.
        self.replace_text("mkdocs.yml", "asset_generators:", "unused_asset_generators:")
        for path in [*self.root.glob("docs/e[ns]/*.md"), *self.root.glob("docs/_figures/*/*")]:
            if path.stem not in except_names:
                path.unlink()

    def replace_text(self, path, old, new):
        """Replace the first occurrence of `old` in `path`, and return its line number."""
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text, f"{path} does not contain {old!r}"
        (self.root / path).write_text(text.replace(old, new, 1), encoding="utf-8")
        return text[: text.index(old)].count("\n") + 1

    def run_module(self, module, *args, **env):
        """Run `module` in the copy, with `env` added to the environment. stderr goes to stdout."""
        program = [MKDOCS_EXECUTABLE] if module == "mkdocs" else [sys.executable, "-m", module]
        return subprocess.run(
            [*program, *args],
            cwd=self.root,
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

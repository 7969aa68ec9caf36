"""Packages the Python runtime (Pyodide) and its manifest, for running code blocks in the browser.

Every file is gzipped here, so that the download size shown to the user is accurate on any host.
Each file's URL contains its digest, so a browser can cache it indefinitely.
"""

import gzip
import hashlib
import json

from docs._hooks.paths import ROOT

# `make runtime` writes Pyodide and NumPy here, already gzipped.
RUNTIME_DIRECTORY = ROOT / "node_modules" / ".runtime"
SESSION_MODULE = ROOT / "docs/_hooks/runner/session.py"
NOT_DOWNLOADED_MESSAGE = (
    "The examples get no Run button: download Pyodide with `make runtime`, which needs Node 26."
)


def is_downloaded() -> bool:
    return RUNTIME_DIRECTORY.is_dir()


def package_runtime(wheels: dict[str, bytes]) -> dict[str, bytes]:
    """Return the runtime's files by URL. `wheels` has the library's wheel, by filename."""
    compressed_files = {
        file.stem: file.read_bytes() for file in sorted(RUNTIME_DIRECTORY.glob("*.gz"))
    }
    for name, content in (wheels | {SESSION_MODULE.name: SESSION_MODULE.read_bytes()}).items():
        compressed_files[name] = gzip.compress(content, mtime=0)

    files, manifest = {}, []
    for name, content in compressed_files.items():
        # Some hosts would decompress a file whose name ends in .gz.
        filename = f"{name}.{hashlib.sha256(content).hexdigest()[:16]}.bin"
        files[f"runtime/{filename}"] = content
        manifest.append({"name": name, "filename": filename, "size": len(content)})
    return files | {"runtime/files.json": json.dumps(manifest).encode()}

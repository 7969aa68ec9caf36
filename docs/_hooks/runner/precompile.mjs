// Compiles the standard library modules that NumPy and `decimal` import. Pyodide ships them as
// source, and compiling them on each page load would take most of its start-up time.
// Usage: node precompile.mjs RUNTIME_DIRECTORY

import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/runtime", process.argv[2]);
pyodide.runPython(`
import sys
from pathlib import Path
from py_compile import PycInvalidationMode, compile
from zipfile import ZipFile

(numpy_wheel,) = Path("/runtime").glob("numpy-*.whl")
ZipFile(numpy_wheel).extractall("/numpy")
sys.path.append("/numpy")
import decimal, numpy.random

stdlib_path = Path(decimal.__file__).parent
imported_paths = {getattr(module, "__file__", None) for module in sys.modules.values()}

with ZipFile(stdlib_path) as source_zip, ZipFile("/runtime/python_stdlib.zip", "w") as output_zip:
    for entry in source_zip.infolist():
        content = source_zip.read(entry)
        path = str(stdlib_path / entry.filename)
        if path in imported_paths:
            Path("source.py").write_bytes(content)
            mode = PycInvalidationMode.UNCHECKED_HASH
            compile("source.py", "source.pyc", path, doraise=True, invalidation_mode=mode)
            content = Path("source.pyc").read_bytes()
            entry.filename += "c"
        output_zip.writestr(entry, content)
`);

"""Jupyter's configuration, which mkdocs-jupyter loads before each notebook."""

import os
import secrets
import tempfile

config = globals()["get_config"]()

# A build must not write to the user's IPython history.
config.NotebookClient.extra_arguments = ["--HistoryManager.enabled=False"]

# Unix sockets need no network, and a random name avoids collisions between concurrent builds.
if os.name == "posix":
    config.KernelManager.transport = "ipc"
    config.KernelManager.ip = os.path.join(tempfile.gettempdir(), secrets.token_hex(8))

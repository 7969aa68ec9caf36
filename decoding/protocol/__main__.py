"""The entry point of `python -m decoding.protocol`."""

import sys

from decoding.protocol.cli import main

if __name__ == "__main__":
    sys.exit(main())

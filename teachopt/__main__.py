"""`python -m teachopt`."""

import sys

from teachopt.cli import main

if __name__ == "__main__":
    sys.exit(main())

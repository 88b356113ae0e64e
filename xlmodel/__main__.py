"""`python -m xlmodel`, for where the `xlmodel` command is not on the path."""

import sys

from xlmodel.cli import main

if __name__ == "__main__":
    sys.exit(main())

"""`python -m encoders` is the `encoder-lab` command, for systems that do not put it on the path."""

import sys

from encoders.cli.main import main

sys.exit(main())

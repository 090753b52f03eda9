import sys

from goldcall.cli import main

sys.exit(main())

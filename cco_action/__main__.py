import sys

from cco_action.cli.main import main

sys.exit(main())

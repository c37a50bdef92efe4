"""Python runs this as it starts, because `blocking_hook.cjs` has put this folder on its path."""

import sys

if sys.orig_argv[-2:] == ["serve", "--adapter"]:  # and not a process that the service starts
    from loop_rules import forbid_blocking

    forbid_blocking()

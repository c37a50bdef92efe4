import sys

from bridge.api.lean import slim_down

if sys.argv[1:] == ["serve", "--adapter"]:  # it lives as long as DSH does, so it loads no commands
    slim_down()
    from bridge.api.service import serve_adapter

    serve_adapter()
else:
    from bridge.cli.main import main

    main()

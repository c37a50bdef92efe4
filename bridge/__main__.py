import sys

if sys.argv[1:] == ["serve", "--adapter"]:  # it lives as long as DSH does, so it loads no commands
    from bridge.service.main import serve_adapter

    serve_adapter()
else:
    from bridge.cli.main import main

    main()

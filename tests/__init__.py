"""The tests mirror the source; `e2e` drives the real DSH, with the tools in `rig`."""

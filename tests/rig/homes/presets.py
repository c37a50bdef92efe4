"""The sizes of home that can be generated."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    sessions: int
    steps: int  # model steps in the whole home; a step is three frames
    spread: float  # sigma of the log-normal share of steps that each session gets
    workspaces: int
    blobs: int
    huge_steps: int = 0  # further steps, all in one session


PRESETS = {
    "small": Preset(sessions=60, steps=400, spread=1.0, workspaces=4, blobs=24),
    "usual": Preset(sessions=1_000, steps=112_000, spread=1.6, workspaces=20, blobs=400),
    "many": Preset(sessions=10_000, steps=15_000, spread=0.5, workspaces=100, blobs=400),
    "large-log": Preset(
        sessions=30, steps=90, spread=0.5, workspaces=2, blobs=24, huge_steps=12_000
    ),
    "huge-log": Preset(
        sessions=30, steps=90, spread=0.5, workspaces=2, blobs=24, huge_steps=48_000
    ),
}

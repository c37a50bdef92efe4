"""The adapter's two tables say what the service's types say."""

import json
from typing import get_args, get_type_hints

import msgspec
import pytest

from bridge.contract.agent import RunTool
from bridge.contract.methods import METHODS
from bridge.usecases.agent_find import FindArguments
from bridge.usecases.agent_tools import DeleteArguments
from tests.rig.plugin import REPOSITORY

ARGUMENTS = {"session_find": FindArguments, "session_delete": DeleteArguments}
TOOLS = json.loads((REPOSITORY / "host_adapter/tools.json").read_bytes())


def test_the_adapter_forwards_every_method():
    assert json.loads((REPOSITORY / "host_adapter/methods.json").read_bytes()) == list(METHODS)


def test_the_adapter_offers_every_tool():
    assert {each["name"] for each in TOOLS} == set(get_args(get_type_hints(RunTool)["tool"]))


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool["name"])
def test_a_tool_describes_the_arguments_that_it_takes(tool):
    def shape(schema):
        (kind,) = (each for each in schema.get("anyOf", [schema]) if each["type"] != "null")
        fields = {name: shape(each) for name, each in kind.get("properties", {}).items()}
        items = shape(kind["items"]) if "items" in kind else None
        return kind["type"], items, fields, kind.get("required", [])

    (taken,) = msgspec.json.schema(ARGUMENTS[tool["name"]])["$defs"].values()
    assert shape(tool["parameters"]) == shape(taken)

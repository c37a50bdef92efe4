"""Write `types/api.d.ts` from the contract: `python -m tests.e2e.page.api_types`."""

import json
from pathlib import Path

from msgspec import inspect

from bridge.contract.methods import METHODS, answer_type

TARGET = Path(__file__).resolve().parents[3] / "types" / "api.d.ts"
SCALARS = {
    inspect.StrType: "string",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.NoneType: "null",
    inspect.AnyType: "unknown",
    inspect.CustomType: "unknown",
}


def declarations() -> str:
    """The contract as TypeScript, in the global namespace `Api`."""
    interfaces: dict[str, str] = {}

    def spell(kind: inspect.Type) -> str:
        match kind:
            case inspect.Metadata():
                return spell(kind.type)
            case inspect.StructType():
                interfaces[kind.cls.__name__] = "".join(fields(kind))
                return kind.cls.__name__
            case inspect.UnionType():
                return " | ".join(map(spell, kind.types))
            case inspect.LiteralType():
                return " | ".join(map(json.dumps, kind.values))
            case inspect.ListType():
                return f"Array<{spell(kind.item_type)}>"
            case inspect.DictType():
                return f"Partial<Record<{spell(kind.key_type)}, {spell(kind.value_type)}>>"
        return SCALARS[type(kind)]

    def fields(kind: inspect.StructType) -> list[str]:
        # Callers leave defaults out of what they send; answers spell theirs out.
        config = kind.cls.__struct_config__
        sparse = config.forbid_unknown_fields or config.omit_defaults
        return [
            f"    {field.encode_name}{'?' * (sparse and not field.required)}: {spell(field.type)}\n"
            for field in kind.fields
        ]

    interfaces["Methods"] = "".join(
        f"    {name}: {{ body: {spell(inspect.type_info(request))}; "
        f"answer: {spell(inspect.type_info(answer_type(request)))} }}\n"
        for name, request in METHODS.items()
    )
    body = "".join(f"  interface {name} {{\n{text}  }}\n" for name, text in interfaces.items())
    heading = "// Made from bridge/contract by `python -m tests.e2e.page.api_types`.\n"
    return f"{heading}declare namespace Api {{\n{body}}}\n"


if __name__ == "__main__":
    TARGET.write_text(declarations(), encoding="utf-8")

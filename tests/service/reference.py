"""Write docs/api.md's reference from the table of methods: python -m tests.service.reference"""

import inspect
from pathlib import Path

import msgspec
from msgspec import inspect as types

from bridge.contract.errors import Problem
from bridge.contract.methods import METHODS, answer_type

PAGE = Path(__file__).parents[2] / "docs/api.md"
MARK = "<!-- The rest is generated: python -m tests.service.reference -->\n"
SCALARS = {"Str": "string", "Int": "integer", "Float": "number", "Bool": "boolean", "None": "null"}


def spell(kind, shapes):
    """A type in few words. The structs that it names are added to `shapes`."""
    match kind:
        case types.StructType(cls=cls):
            shapes.setdefault(cls.__name__, cls)
            return cls.__name__
        case types.UnionType(types=members):
            return " or ".join(spell(each, shapes) for each in members)
        case types.LiteralType(values=values):
            return "(" + " / ".join(values) + ")"
        case types.ListType(item_type=item):
            return f"{spell(item, shapes)}[]"
        case types.DictType(value_type=value):
            return f"map of {spell(value, shapes)}"
        case types.IntType(ge=int(low), le=int(high)) if high < 2**53:
            return f"{low} to {high}"
    return SCALARS.get(type(kind).__name__.removesuffix("Type"), "any")


def fields(cls, shapes, *, defaults):
    def field(each):
        text = f"`{each.encode_name}` {spell(each.type, shapes)}"
        if defaults and each.default not in (msgspec.NODEFAULT, None):
            text += f" = `{msgspec.json.encode(each.default).decode()}`"
        return text.replace(" or null", ", optional") if defaults else text

    return "; ".join(map(field, types.type_info(cls).fields)) or "`{}`"


def generate():
    shapes, parts = {}, ["## Methods"]
    for name, request in METHODS.items():
        body = fields(request, shapes, defaults=True)
        value = fields(answer_type(request), shapes, defaults=False)
        parts += [f"### `{name}`", inspect.getdoc(request), f"- Body: {body}\n- Value: {value}"]
    rows = {}
    while pending := sorted(shapes.keys() - rows.keys()):
        for name in pending:
            note = " ".join((vars(shapes[name])["__doc__"] or "").split())
            rows[name] = f"| {name} | {fields(shapes[name], shapes, defaults=False)} | {note} |"
    parts += [
        "## Shapes",
        "\n".join(["| Shape | Fields | Note |", "|---|---|---|", *sorted(rows.values())]),
    ]
    problems = sorted(
        (n for n in Problem.__subclasses__() if "code" in vars(n)), key=lambda n: n.code
    )
    codes = [f"| `{each.code}` | {each.status} | {each.template} |" for each in problems]
    parts += ["## Codes", "Names in braces are keys of `details`. Warnings use the same codes."]
    parts.append("\n".join(["| Code | Status | Message |", "|---|---|---|", *codes]))
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(generate(), "utf-8")

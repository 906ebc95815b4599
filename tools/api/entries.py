"""Writes what follows from the descriptors under lib/ops: entries.py OUTPUT.h OUTPUT.c DEPFILE SOURCE...

The header declares each descriptor. The source lists them, and defines the C function of each that a public header
declares and no source defines. lib/ops/operation.h says where an argument of each type goes.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from headers import Declaration, declarators, headers_of, read_declarations, split_outside_brackets

# For each C type: the request's field, how an argument goes into it, and how it comes out again.
FIELDS = {
    "evcl_array *": ("out", "{}", "{}"),
    "evcl_array": ("in", "&{}", "*{}"),
    "evcl_shape": ("shapes", "&{}", "*{}"),
    "const evcl_arguments *": ("list", "{}", "{}"),
    "const char *": ("text", "{}", "{}"),
    "int64_t": ("integers", "{}", "{}"),
    "bool": ("integers", "{}", "{}"),
    "double": ("real", "{}", "{}"),
    "evcl_dtype": ("dtype", "{}", "{}"),
}
ARRAYS = {"out", "in", "shapes", "integers"}
DECLARATIONS = read_declarations(headers_of("evcl"))


@dataclass
class Function:
    prototype: str
    arguments: dict[str, str]  # the type of each, but for the queue, the params and the wait list
    params: str | None


def function_of(identifier: str) -> Function | None:
    declared = next((item for item in DECLARATIONS if item.function == f"evcl_{identifier}"), None)
    if not declared or "evcl_wait_list" not in declared.code:
        return None
    arguments: dict[str, str] = {}
    for argument in split_outside_brackets(declared.code.split("(", 1)[1][:-1], ",")[1:-1]:
        arguments |= {name: kind.strip() for name, kind in declarators(argument).items()}
    params = arguments.pop("params", None)
    return Function(declared.code.removeprefix("EVCL_API "), arguments, params and params.split()[1])


def struct_of(name: str) -> Declaration:
    declared = next(item for item in DECLARATIONS if name in item.types)
    return declared if declared.body else struct_of(declared.types[name].strip())


def places(function: Function) -> dict[str, str]:
    """Each argument's place in the request."""
    fields = [FIELDS[kind][0] for kind in function.arguments.values()]
    return {
        name: f"{field}[{fields[:i].count(field)}]" if field in ARRAYS else field
        for i, (name, field) in enumerate(zip(function.arguments, fields, strict=True))
    }


def entry(identifier: str, function: Function) -> str:
    values = [f".operation = &evi_operation_{identifier}"]
    for name, place in places(function).items():
        values.append(f".{place} = {FIELDS[function.arguments[name]][1].format(name)}")
    lines, begin = ["evi_call call;"], "evi_call_begin(&call, __func__, q, request.out[0], wait_for)"
    if function.params:
        values.append(".params = &ours")
        lines.append(f"{function.params} ours;")
        lines.append('_Static_assert(sizeof ours <= EVI_MAX_PARAMS_BYTES, "programs have no room for these params");')
        padded = "reserved" in struct_of(function.params).body
        read = "evi_params_read_padded(&ours, " if padded else "evi_params_read(&ours, sizeof ours, "
        begin = f"if ({begin})\n        (void){read}params, &call.error)"
    lines += [f"evi_request request = {{{', '.join(values)}}};", f"{begin};"]
    lines += ["ours.size = sizeof ours;"] if function.params else []
    if "outs" in function.arguments:
        lines.append("for (size_t i = 1; outs && request.list && i < request.list->count && i < EVI_MAX_OUTPUTS; i++)")
        lines.append("    request.out[i] = &outs[i];")
    lines.append("return evi_call_end_performing(&call, &request);")
    return "".join([function.prototype, "\n{\n", *(f"    {line}\n" for line in lines), "}\n"])


def identifiers_in(text: str) -> list[str]:
    """Of the descriptors, and of the rows in the table of elementwise builtins."""
    return re.findall(r"^(?:EVI_OPERATION\(\s*| +OP\(\w+, )(\w+),", text, re.MULTILINE)


def main(header: str, source: str, depfile: str, *inputs: str) -> None:
    text = "".join(Path(name).read_text(encoding="utf-8") for name in inputs)
    identifiers = identifiers_in(text)
    declarations = "".join(f"extern const evi_operation evi_operation_{name};\n" for name in identifiers)
    contents = f'#ifndef EVI_OPERATIONS_H\n#define EVI_OPERATIONS_H\n#include "ops/operation.h"\n{declarations}#endif\n'
    # Left alone if it is the same, so that what includes it is not compiled again.
    if not Path(header).exists() or Path(header).read_text(encoding="utf-8") != contents:
        Path(header).write_text(contents, encoding="utf-8")
    listed = "".join(f"    &evi_operation_{name},\n" for name in identifiers)
    parts = ['#include "operations.h"\n#include "base/params.h"\n#include <evcl/evcl.h>\n']
    parts.append(f"const evi_operation *const evi_operations[] = {{\n{listed}    NULL,\n}};\n")
    for name in identifiers:
        function = function_of(name)
        if function and f"\nevcl_event evcl_{name}(" not in text:
            parts.append(entry(name, function))
    Path(source).write_text("\n".join(parts), encoding="utf-8")
    read = " ".join(str(path).replace(" ", "\\ ") for path in headers_of("evcl"))
    Path(depfile).write_text(f"{header}: {read}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

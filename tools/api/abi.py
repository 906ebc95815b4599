"""Describes the ABI that headers declare, and compares it with a recorded description.

A description has one fact on each line, as `kind name: value`. The compiler supplies every number.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from headers import (
    INCLUDE,
    Declaration,
    declarators,
    headers_of,
    read_declarations,
    split_outside_brackets,
    without_names,
)

Facts = dict[str, str]
PREAMBLE = "# The ABI of this library, as `ninja -C build update-abi` wrote it. See docs/architecture.md.\n"


def report(key: str, text: str, *numbers: str) -> str:
    """The C statement that prints a fact. Each {} in the text stands for one of the numbers."""
    line = re.sub(r'["\\]', r"\\\g<0>", f"{key}: {text}").replace("%", "%%").replace("{}", "%lld", len(numbers))
    return f'printf("{line}\\n"' + "".join(f", (long long)({number})" for number in numbers) + ");"


def report_macro(name: str, code: str) -> str:
    definition = code.removeprefix(f"#define {name}")
    if definition.startswith("("):
        parameters = split_outside_brackets(definition[1 : definition.index(")")], ",")
        return report(f"macro {name}", "(" + ", ".join(item if item == "..." else "_" for item in parameters) + ")")
    is_integer = definition and not re.search(r'[{".]', definition)
    return report(f"macro {name}", "{}", name) if is_integer else report(f"macro {name}", definition.strip())


def report_struct(name: str, body: str) -> Iterator[str]:
    yield report(f"struct {name}", "{} bytes, aligned to {}", f"sizeof({name})", f"_Alignof({name})")
    for member in split_outside_brackets(body, ";"):
        # The inside of a nested struct is private.
        for field, kind in declarators(re.sub(r" ?\{.*\}", "", member)).items():
            place = f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"
            yield report(f"field {name}.{field}", f"at {{}}, {{}} bytes, {kind}", *place)


def report_declaration(declaration: Declaration) -> Iterator[str]:
    if not declaration.names and not re.fullmatch(r"struct \w+", declaration.code):  # which is another library's
        raise ValueError(f"cannot describe: {declaration.code}")
    if declaration.function:
        result, parameters = declaration.code.removeprefix("EVCL_API ").split(declaration.function, 1)
        yield report(f"function {declaration.function}", result + without_names(parameters))
    if declaration.macro:
        yield report_macro(declaration.macro, declaration.code)
    for name, meaning in declaration.types.items():
        if declaration.constants:
            yield report(f"enum {name}", "{} bytes", f"sizeof({name})")
        elif declaration.body:
            yield from report_struct(name, declaration.body)
        else:
            yield report(f"typedef {name}", meaning)
    for constant in declaration.constants:
        yield report(f"constant {constant}", "{}", constant)


def parse(description: str) -> Facts:
    pairs = (line.partition(":") for line in description.splitlines() if not line.startswith("#"))
    return {key: value.strip() for key, _, value in pairs}


def describe(headers: list[Path], compiler: list[str]) -> Facts:
    statements = [statement for item in read_declarations(headers) for statement in report_declaration(item)]
    includes = ["<stddef.h>", "<stdio.h>", *(f'"{header.resolve()}"' for header in headers)]
    lines = [*(f"#include {name}" for name in includes), "int main(void) {", *statements, "}\n"]
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "probe.c"), Path(folder, "probe")
        source.write_text("\n".join(lines), encoding="utf-8")
        subprocess.run([*compiler, "-std=c11", f"-I{headers[0].parents[1]}", source, "-o", program], check=True)
        return parse(subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout)


def numbers_in(value: str) -> tuple[int, int]:
    """A struct's size and alignment, or a field's offset and size."""
    first, second = re.findall(r"\d+", value)[:2]
    return int(first), int(second)


def is_reserved(key: str) -> bool:
    return re.fullmatch(r"field \w+\.reserved\w*", key) is not None


def can_grow(struct: str, old: Facts) -> bool:
    """Callers say how much of such a struct they know."""
    return old.get(f"field {struct}.size") == "at 0, 8 bytes, size_t"


def change_is_safe(key: str, old: Facts, new: Facts) -> bool:
    kind, name = key.split()
    if kind == "struct" and key in new:
        (size, alignment), (new_size, new_alignment) = numbers_in(old[key]), numbers_in(new[key])
        return can_grow(name, old) and new_size > size and new_alignment == alignment
    return is_reserved(key) or name.startswith("EVCL_VERSION_")


def addition_is_safe(key: str, old: Facts, new: Facts) -> bool:
    """Old callers leave rubbish in padding, so a new field must lie past the old end, or in reserved bytes."""
    kind, name = key.split()
    struct = name.split(".")[0]
    if kind != "field" or f"struct {struct}" not in old:
        return True
    start, size = numbers_in(new[key])
    reserved = [numbers_in(old[item]) for item in old if is_reserved(item) and item.startswith(f"field {struct}.")]
    if any(low <= start and start + size <= low + length for low, length in reserved):
        return True
    return can_grow(struct, old) and start >= numbers_in(old[f"struct {struct}"])[0]


def compare(old: Facts, new: Facts) -> tuple[list[str], list[str]]:
    """The differences that break programs built for the old ABI, and those that do not."""
    breaks: list[str] = []
    additions: list[str] = []
    for key, value in old.items():
        if new.get(key) != value:
            outcome = f'is now "{new[key]}"' if key in new else "is gone"
            (additions if change_is_safe(key, old, new) else breaks).append(f'{key} was "{value}", and {outcome}')
    for key, value in new.items():
        if key not in old:
            (additions if addition_is_safe(key, old, new) else breaks).append(f'{key} is new: "{value}"')
    return breaks, additions


def check(recorded: Path, new: Facts) -> bool:
    breaks, additions = compare(parse(recorded.read_text(encoding="utf-8")), new)
    for verdict, differences in ("compatible", additions), ("BREAKS", breaks):
        for difference in differences:
            print(f"{recorded.name}: {verdict}: {difference}")
    return not breaks


def record(recorded: Path, new: Facts) -> None:
    recorded.write_text(PREAMBLE + "".join(f"{key}: {value}\n" for key, value in new.items()), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("libraries", nargs="+", metavar="LIBRARY=COMPILER")
    arguments = parser.parse_args()

    is_kept = True
    for library, _, compiler in (argument.partition("=") for argument in arguments.libraries):
        recorded = INCLUDE.parent / "abi" / f"{library}.txt"
        new = describe(headers_of(library), shlex.split(compiler))
        if arguments.action == "check" or recorded.exists():
            is_kept &= check(recorded, new)
        if arguments.action == "update":
            record(recorded, new)
    return 0 if is_kept or arguments.action == "update" else 1


if __name__ == "__main__":
    sys.exit(main())

"""Reads the public headers, as C sees them, into comments and declarations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
# The identifier that a parameter, a field or a typedef declares.
DECLARED_NAME = re.compile(r"(?:(?<=\w) |(?<=\*))(\w+)(?=[,)\[]|$)")
PLUMBING = re.compile(r"EVCL_\w+_H|EVCL_API|EVCL_LINKAGE|EVCL_COUNT_OF|CL_\w+")

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def headers_of(library: str) -> list[Path]:
    """A library evcl-NAME has the header NAME.h, and evcl has all others."""
    owners = {"mpi.h": "evcl-mpi"}
    return [header for header in sorted(INCLUDE.glob("evcl/*.h")) if owners.get(header.name, "evcl") == library]


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "({[") - (character in ")}]")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def without_names(code: str) -> str:
    return DECLARED_NAME.sub("", code)


def declarators(code: str) -> dict[str, str]:
    """The type of each name in a declaration such as `int64_t a[4], *b`."""
    first, *others = split_outside_brackets(code, ",")
    name = DECLARED_NAME.search(first)
    if not name:
        raise ValueError(f"cannot read the declaration: {code}")
    base = first[: name.start()].split("*")[0].strip()
    types = {name[1]: without_names(first)}
    for other in others:
        types |= declarators(f"{base} {other}")
    return types


@dataclass
class Declaration:
    text: str  # as it is written

    @property
    def code(self) -> str:
        """On one line, without comments or a final semicolon."""
        code = " ".join(COMMENT.sub(" ", self.text).replace("\\\n", " ").split())
        return re.sub(r"(?<=[(*]) ", "", code).removesuffix(";")

    @property
    def function(self) -> str | None:
        match = re.match(r"EVCL_API [^(]*?(\w+)\(", self.code)
        return match[1] if match else None

    @property
    def macro(self) -> str | None:
        match = re.match(r"#define (\w+)", self.code)
        return match[1] if match else None

    @property
    def body(self) -> str:
        """What stands between the braces of a struct or an enum."""
        match = re.match(r"(?:typedef )?(?:struct|union|enum)[ \w]*\{(.*)\}", self.code)
        return match[1] if match else ""

    @property
    def constants(self) -> list[str]:
        is_enum = re.match(r"(typedef )?enum\b", self.code)
        return [item.split()[0] for item in split_outside_brackets(self.body, ",")] if is_enum else []

    @property
    def types(self) -> dict[str, str]:
        """What each name of a typedef stands for, less any body."""
        if not self.code.startswith("typedef "):
            return {}
        return declarators(re.sub(r" ?\{.*\}", "", self.code.removeprefix("typedef ")))

    @property
    def names(self) -> list[str]:
        return [name for name in (self.function, self.macro, *self.types, *self.constants) if name]


@dataclass
class Section:
    """A comment and the declarations right below it. Either may be missing."""

    comment: str = ""
    declarations: list[Declaration] = field(default_factory=list)


def lines_for_c(text: str) -> Iterator[str]:
    """Leaves out what is for C++, and all directives but #define."""
    hidden: list[bool] = []
    for line in text.splitlines(keepends=True):
        if line.startswith("#if"):
            hidden.append(line.split() == ["#ifdef", "__cplusplus"])
        elif line.startswith("#else"):
            hidden[-1] = not hidden[-1]
        elif line.startswith("#endif"):
            hidden.pop()
        elif not any(hidden) and (line.startswith("#define") or not line.startswith("#")):
            yield line


def is_whole(text: str) -> bool:
    code = COMMENT.sub("", text).strip()
    if "/*" in code:
        return False
    if code.startswith("#"):
        return not code.endswith("\\")
    return not code or (code.count("{") == code.count("}") and code.endswith((";", "}")))


def read_sections(header: Path) -> list[Section]:
    """The first is the header's opening comment."""
    sections, pending = [Section()], ""
    for line in lines_for_c(header.read_text(encoding="utf-8")):
        pending += line
        if not is_whole(pending):
            continue
        declaration, pending = Declaration(pending.strip()), ""
        if not declaration.code:
            sections.append(Section(declaration.text))
        elif not (declaration.macro and PLUMBING.fullmatch(declaration.macro)):
            sections[-1].declarations.append(declaration)
    if pending:
        raise ValueError(f"{header}: cannot find the end of: {pending}")
    return [section for section in sections if section.comment or section.declarations]


def read_declarations(headers: list[Path]) -> list[Declaration]:
    return [item for header in headers for section in read_sections(header) for item in section.declarations]

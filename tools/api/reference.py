"""Writes the public headers as one page of HTML, with links and an index: reference.py OUTPUT DEPFILE VERSION"""

import html
import re
import sys
import textwrap
from pathlib import Path

from headers import INCLUDE, Declaration, Section, read_sections

DEVICE_LIBRARY = INCLUDE.parent / "clsrc/evcl/device.h"
STYLE = """
:root { color-scheme: light dark; }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 62rem; margin: auto; padding: 0 1rem 4rem; }
h2 { margin-top: 3rem; border-bottom: 1px solid #8886; }
a { text-decoration: none; }
pre { padding: .5rem 1rem; overflow-x: auto; }
pre.declarations { background: #8881; border-left: 3px solid #8886; margin-bottom: 2rem; }
td { padding-right: 1rem; vertical-align: top; }
:target { background: #fc04; }
#index + ul { columns: 20rem; list-style: none; padding: 0; font-family: monospace; }
"""
REFERENCE = re.compile(r"&lt;evcl/(\w+\.h)&gt;|\b(?:evcl|EVCL)_\w+")


def paragraphs(comment: str) -> list[str]:
    lines = (re.sub(r"^(/\*| \*) ?", "", line) for line in comment.removesuffix("*/").rstrip().splitlines())
    return [paragraph for paragraph in "\n".join(lines).split("\n\n") if paragraph]


def first_sentence(comment: str) -> str:
    return re.split(r"(?<=\.)\s", paragraphs(comment)[0])[0] if comment else ""


class Page:
    def __init__(self, headers: dict[str, list[Section]]) -> None:
        self.headers = headers
        sections = [section for sections in headers.values() for section in sections]
        self.names = {name for section in sections for item in section.declarations for name in item.names}
        self.anchors: set[str] = set()

    def linked(self, text: str, declared: tuple[str, ...] = ()) -> str:
        def link(match: re.Match[str]) -> str:
            name = match[1] or match[0]
            if name in declared:
                attribute = "" if name in self.anchors else f' id="{name}"'
                self.anchors.add(name)
                return f"<b{attribute}>{name}</b>"
            is_known = name in self.names or name in self.headers or name == DEVICE_LIBRARY.name
            return f'<a href="#{name}">{match[0]}</a>' if is_known else match[0]

        return REFERENCE.sub(link, html.escape(text, quote=False))

    def prose(self, text: str) -> str:
        return re.sub(r"`([^`]+)`", r"<code>\1</code>", self.linked(text))

    def paragraph(self, text: str) -> str:
        if text.startswith("    "):
            return f"<pre>{self.linked(textwrap.dedent(text))}</pre>"
        opening, *items = re.split(r"^ - ", text, flags=re.MULTILINE)
        listed = "".join(f"<li>{self.prose(item)}</li>" for item in items)
        return (f"<p>{self.prose(opening)}</p>" if opening else "") + (f"<ul>{listed}</ul>" if items else "")

    def declaration(self, item: Declaration) -> str:
        text = item.text
        if item.function:
            text = textwrap.fill(item.code.removeprefix("EVCL_API ") + ";", 105, subsequent_indent=" " * 8)
        return self.linked(text, tuple(item.names))

    def section(self, section: Section) -> list[str]:
        code = "\n".join(map(self.declaration, section.declarations))
        parts = [self.paragraph(text) for text in paragraphs(section.comment)]
        return [*parts, f'<pre class="declarations">{code}</pre>'] if code else parts

    def render(self, version: str) -> str:
        title = f"evcl {html.escape(version)} reference"
        device_library = DEVICE_LIBRARY.read_text(encoding="utf-8")
        openings = {name: sections[0].comment for name, sections in self.headers.items()}
        openings[DEVICE_LIBRARY.name] = device_library
        parts = ['<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">']
        parts += ['<meta name="viewport" content="width=device-width">', f"<title>{title}</title>"]
        parts += [f"<style>{STYLE}</style>", f"<h1>{title}</h1>", '<p><a href="#index">Index of names</a></p><table>']
        for name, opening in openings.items():
            summary = self.prose(first_sentence(opening))
            parts.append(f'<tr><td><a href="#{name}">{name}</a></td><td>{summary}</td></tr>')
        parts.append("</table>")
        for name, sections in self.headers.items():
            parts.append(f'<h2 id="{name}">&lt;evcl/{name}&gt;</h2>')
            parts += [part for section in sections for part in self.section(section)]
        parts.append(f'<h2 id="{DEVICE_LIBRARY.name}">&lt;evcl/{DEVICE_LIBRARY.name}&gt;, for kernels</h2>')
        parts.append(f'<pre class="declarations">{html.escape(device_library)}</pre>')
        parts.append('<h2 id="index">Index of names</h2><ul>')
        parts += [f"<li>{self.linked(name)}</li>" for name in sorted(self.names, key=lambda name: (name.lower(), name))]
        return "\n".join([*parts, "</ul>\n</html>\n"])


def main(output: Path, depfile: Path, version: str) -> None:
    headers = sorted(INCLUDE.glob("evcl/*.h"), key=lambda header: (header.name != "evcl.h", header.name))
    page = Page({header.name: read_sections(header) for header in headers})
    output.write_text(page.render(version), encoding="utf-8")
    # With the folder among them, a new header makes the page stale too.
    inputs = [output, INCLUDE / "evcl", DEVICE_LIBRARY, *headers]
    target, *sources = (str(path).replace(" ", "\\ ") for path in inputs)
    depfile.write_text(f"{target}: {' '.join(sources)}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])

#!/usr/bin/env python3
"""Checks that the manual's links lead somewhere, and that the messages it quotes still exist."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(root: Path) -> Iterator[str]:
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page}: the link to {path}#{anchor} is broken"


def lost_messages(root: Path) -> Iterator[str]:
    code = "".join(file.read_text("utf-8") for file in root.glob("src/**/*.[ch]"))
    code = re.sub(r'"[\s\\]+"', "", code)
    page = root / "docs/troubleshooting.md"
    tables = page.read_text("utf-8").split("| Message |", 1)[1]
    for cell in re.findall(r"^\| ([^|]*)", tables, re.MULTILINE):
        for message in re.findall(r"`([^`]*)`", cell):
            if message not in code:
                yield f"{page}: no message says '{message}'"


if __name__ == "__main__":
    source = Path(sys.argv[1])
    sys.exit("\n".join([*broken_links(source), *lost_messages(source)]) or 0)

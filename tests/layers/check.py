#!/usr/bin/env python3
"""Checks that the includes in src/ point one way. Usage: check.py SOURCE"""

import re
import sys
from pathlib import Path

# What each folder may include besides its own files: other folders, or single headers. A row names
# only rows above it, so there can be no cycle.
LAYERS: dict[str, list[str]] = {
    "base": [],
    "translate": ["base"],
    "interpret": ["base", "translate"],
    "runtime": ["base", "translate"],
    "calls": ["base", "translate"],
    "observe": ["base", "translate", "interpret", "runtime", "calls"],
    "cal_api": ["base", "translate", "runtime", "calls", "observe/observe.h"],
    "tool": ["base", "translate", "interpret", "runtime", "calls", "observe"],
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def check_file(src: Path, file: Path) -> list[str]:
    name = file.relative_to(src)
    layer = name.parts[0]
    if layer not in LAYERS:
        return [f"src/{name}: its folder has no row in {__file__}"]
    faults = []
    for include in INCLUDE.findall(file.read_text("utf-8")):
        for folder in (file.parent, src):
            target = (folder / include).resolve()
            if not target.is_file():
                continue
            if not any(target.is_relative_to(src / allowed) for allowed in [layer, *LAYERS[layer]]):
                faults.append(f"src/{name} must not include {include}")
            break
    return faults


def main() -> None:
    order = list(LAYERS)
    for layer, allowed in LAYERS.items():
        assert all(order.index(name.split("/")[0]) < order.index(layer) for name in allowed), layer

    src = Path(sys.argv[1]).resolve() / "src"
    files = [file for file in src.rglob("*") if file.suffix in {".c", ".h", ".def", ".cu", ".cuh"}]
    assert files, f"{src} has no sources"
    faults = [fault for file in sorted(files) for fault in check_file(src, file)]
    if faults:
        sys.exit("\n".join(faults))


main()

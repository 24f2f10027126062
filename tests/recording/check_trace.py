"""Checks the timeline of one run of subject. Usage: check_trace.py FILE PROCESSES"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

SLACK_MICROSECONDS = 50_000  # the GPU's clock is only calibrated against the host's


def check_process(events: list[dict[str, Any]]) -> None:
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    spans = [event for event in events if event["ph"] == "X"]
    calls = [span for span in spans if span["cat"] == "call"]
    kernels = [span for span in spans if span["cat"] == "kernel"]
    copies = [span for span in spans if span["cat"] == "copy"]
    compiles = {span["name"] for span in spans if span["cat"] == "compile"}

    details = Counter(span["args"]["detail"] for span in kernels + copies)
    assert details == {"1x1x1 groups of 64x1x1": 8, "4x2 pixels": 1, "1024 bytes": 2}, details
    assert compiles == {"calclCompile"} | {span["name"] for span in kernels}, compiles
    assert all("launches" in tracks[span["tid"]] for span in kernels), tracks
    assert all("GPU" in tracks[span["tid"]] for span in copies), tracks

    assert calls[0]["name"] == "calInit" and calls[-1]["name"] == "calShutdown"
    for span in kernels + copies:
        assert calls[0]["ts"] < span["ts"] < calls[-1]["ts"] + SLACK_MICROSECONDS, span
    assert sum(span["dur"] for span in kernels) > 0
    assert any('variable=""},\\\n\xe9<b>": ERROR' in span["args"]["detail"] for span in calls)


def main() -> None:
    events = json.loads(Path(sys.argv[1]).read_text(encoding="ascii"))["traceEvents"]
    processes = {event["pid"] for event in events}
    assert len(processes) == int(sys.argv[2]), processes
    for process in processes:
        check_process([event for event in events if event["pid"] == process])


main()

"""Checks snapshots from `accelport replay` with `python -m torch.cuda._memory_viz`. Run it from the repository's root."""
import gzip
import json
import pickle
import re
import subprocess
import sys
import tempfile
from unittest import mock

from torch.cuda import _memory_viz as viewer

TRACES = "libraries/allocator/src/test/resources/oracle/traces/"
RUNS = [
    ("unet-train-multires", []),
    ("boundaries-synthetic", ["--capacity", "2GiB"]),
    ("boundaries-synthetic", ["--settings", "expandable_segments:True"]),
    ("unet-train-multires", ["--settings", "backend:stitched"]),
]


def view(command, file):
    run = subprocess.run([sys.executable, "-m", "torch.cuda._memory_viz", command, file], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def total(name, text):
    return re.search(f"^{name}: (\\S+)", text, re.MULTILINE).group(1)


def expect(what, seen, ours):
    assert seen == ours, f"{what}: the viewer says {seen}, and we say {ours}"


def check(name, options, file):
    trace = f"{TRACES}{name}.trace.gz"
    replay = subprocess.run(["./accelport", "replay", trace, "--json", "--snapshot", file, *options], capture_output=True)
    assert replay.returncode in (0, 1), replay.stderr
    ours = json.loads(replay.stdout)

    expect("reserved", total("total_reserved", view("stats", file)), repr(viewer.Bytes(ours["final_reserved"])))

    # The command rounds its totals to a tenth of a unit, so ask the same code for bytes.
    with open(file, "rb") as content, mock.patch.object(viewer, "_format_size", str):
        exact = viewer.segsum(pickle.load(content))
    expect("reserved bytes", int(total("total_reserved", exact)), ours["final_reserved"])
    # The viewer counts a block that waits for a stream as free, and we count it as requested.
    if ours["final_active"] == ours["final_allocated"]:
        expect("requested bytes", int(total("total_allocated", exact)), ours["final_requested"])
    if ours["peak_segments"] > 0:
        expect("segments", int(total("segments", exact)), ours["final_segments"])

    history = view("trace", file)
    with gzip.open(trace, "rt") as lines:
        events = [line for line in lines if not line.startswith("#")]
    ran_out = ours["oom_event"] >= 0
    allocations = sum(event.startswith("a") for event in events[:ours["oom_event"] if ran_out else None])
    expect("allocations", len(re.findall(r"^\w+ = \w+\[", history, re.MULTILINE)), allocations)
    expect("failures", history.count("raise OutOfMemoryError"), int(ran_out))
    expect("driver allocations", history.count("cudaMalloc(") + history.count("'segment_map'"), ours["driver_mallocs"])
    expect("driver frees", history.count("cudaFree(") + history.count("'segment_unmap'"), ours["driver_frees"])
    print("the viewer agrees on", name, *options)


with tempfile.TemporaryDirectory() as folder:
    for name, options in RUNS:
        check(name, options, f"{folder}/snapshot.pickle")

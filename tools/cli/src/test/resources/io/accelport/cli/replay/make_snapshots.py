"""Writes snapshot-protocol-N.pickle beside this file: one invented PyTorch snapshot, in each pickle protocol.

Recording starts with a 20 MiB segment that holds two blocks, and an idle one of 12 MiB.
"""
import pathlib
import pickle

MIB = 1 << 20
OPENING, IDLE, SMALL, LARGE = (0x7F0000000000 + n * 64 * MIB for n in (3, 2, 1, 0))
FRAMES = [{"filename": "größe.py", "line": 7, "name": "forward"}]


def segment(address, kind, *blocks):
    return {
        "device": 0, "address": address, "total_size": sum(size for size, _ in blocks), "stream": 0,
        "segment_type": kind, "segment_pool_id": (0, 0), "is_expandable": False, "frames": FRAMES,
        "blocks": [{"size": size, "requested_size": used, "state": "active_allocated" if used else "inactive"}
                   for size, used in blocks]}


history = [
    ("free_requested", OPENING, 3 * MIB), ("free_completed", OPENING, 3 * MIB),
    ("alloc", OPENING, 2 * MIB),
    ("segment_alloc", SMALL, 2 * MIB), ("alloc", SMALL, 1000),
    ("segment_free", IDLE, 12 * MIB),
    ("segment_alloc", LARGE, 32 * MIB), ("alloc", LARGE, 32 * MIB),
    ("free_requested", LARGE, 32 * MIB), ("free_completed", LARGE, 32 * MIB),
    ("alloc", OPENING + 7 * MIB, 5 * MIB),
    ("snapshot", 0, 0)]
snapshot = {
    "segments": [
        segment(LARGE, "large", (32 * MIB, 0)),
        segment(SMALL, "small", (1024, 1000), (2 * MIB - 1024, 0)),
        segment(OPENING, "large", (3 * MIB, 2 * MIB), (4 * MIB, 4 * MIB), (5 * MIB, 5 * MIB), (8 * MIB, 0))],
    "device_traces": [[{"action": action, "addr": address, "size": size, "stream": 0, "frames": FRAMES}
                       for action, address, size in history]],
    "allocator_settings": {"PYTORCH_CUDA_ALLOC_CONF": "", "max_split_size": -1, "garbage_collection_threshold": 0.0,
                           "expandable_segments": False, "roundup_power2_divisions": {"1": 0, "2": 0}},
    "external_annotations": [None]}

for protocol in range(6):
    pathlib.Path(__file__).with_name(f"snapshot-protocol-{protocol}.pickle").write_bytes(pickle.dumps(snapshot, protocol))

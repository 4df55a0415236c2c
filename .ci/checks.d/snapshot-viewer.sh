# PyTorch's viewer reads our snapshots and agrees with our statistics.
"$CI_TOOLS/torch/bin/python" tools/cli/src/test/python/check_with_viewer.py

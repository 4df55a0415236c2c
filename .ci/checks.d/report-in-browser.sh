# A real browser runs the memory report's script, under the page's own content policy, without a complaint.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

./accelport replay libraries/allocator/src/test/resources/oracle/traces/boundaries-synthetic.trace.gz \
  --report "$scratch/report.html" >/dev/null

"$CI_TOOLS/numpy/bin/python" - "$scratch/failed.pickle" <<'PYTHON'
import pickle, sys
frames = [{"filename": "<img src=x onerror=console.log(1)>.py", "line": 7, "name": "step"}]
block = {"size": 1 << 30, "requested_size": 1 << 30, "state": "active_allocated", "frames": frames}
history = [{"action": action, "addr": 1 << 40, "size": 1 << 30, "frames": frames} for action in ("segment_alloc", "alloc")]
history.append({"action": "oom", "size": 3 << 30, "device_free": 1 << 20})
with open(sys.argv[1], "wb") as file:
    pickle.dump({"segments": [{"address": 1 << 40, "total_size": 1 << 30, "blocks": [block]}], "device_traces": [history]}, file)
PYTHON
./accelport replay "$scratch/failed.pickle" --report "$scratch/failed.html" >/dev/null

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --enable-logging=stderr "--user-data-dir=$scratch/profile")
((EUID != 0)) || flags+=(--no-sandbox)

# render NAME leaves the page, as the browser has built it, in $scratch/dom.
render() {
  chromium "${flags[@]}" --dump-dom "file://$scratch/$1.html" >"$scratch/dom" 2>"$scratch/log"
  if grep CONSOLE "$scratch/log"; then
    exit 1
  fi
}

render report
grep -Eo '<button aria-pressed="true">[AB]\. Peak reserved</button>' "$scratch/dom"

render failed
grep -Eo '<button aria-pressed="true">[AB]\. Out of memory</button>' "$scratch/dom"
grep -o 'it asked for 3.00 GiB' "$scratch/dom"
grep -o '<td class="site">step (&lt;img src=x' "$scratch/dom"

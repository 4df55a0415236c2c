# A real browser runs the memory report's script, under the page's own content policy, without a complaint.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

./accelport replay libraries/allocator/src/test/resources/oracle/traces/boundaries-synthetic.trace.gz \
  --report "$scratch/report.html" >/dev/null

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --enable-logging=stderr "--user-data-dir=$scratch/profile")
((EUID != 0)) || flags+=(--no-sandbox)
chromium "${flags[@]}" --dump-dom "file://$scratch/report.html" >"$scratch/dom" 2>"$scratch/log"

if grep CONSOLE "$scratch/log"; then
  exit 1
fi
grep -Eo '<button aria-pressed="true">[AB]\. Peak reserved</button>' "$scratch/dom"

# The kit, unpacked under an awkward name, runs with an empty PATH and no JAVA_HOME.
lab=$(mktemp -d)
trap 'rm -rf "$lab"' EXIT
mkdir "$lab/läb machine"

for home in "$JDK17_HOME" "$JDK25_HOME"; do
  archive=$(JAVA_HOME=$home tools/scripts/make-kit "$lab")
  (($(wc -c <"$archive") < 55 << 20))
  rm -rf "$lab/läb machine/accelport-kit"
  tar -C "$lab/läb machine" -xzf "$archive"
  # Few generated programs, since the plugin's own tests have run those on PoCL.
  in_lab() {
    env -i -C / PATH= JAVA_HOME= HOME="$lab" POCL_DEVICES='pthread pthread' \
      JAVA_TOOL_OPTIONS=-Daccelport.conformance.effort=0.02 "$lab/läb machine/accelport-kit/accelport" "$@"
  }

  report=$(in_lab check)
  echo "$report"
  grep -Eq '^host:0 .* passed$' <<<"$report"
  grep -Eq '^opencl:1 .* passed$' <<<"$report"
  for plugin in plugin-*/src/main/java/io/accelport/plugin/*/*Provider.java; do
    type=$(basename "$(dirname "$plugin")")
    grep -Eq "^$type\b" <<<"$report" || { echo "The kit lacks the $type plugin." && exit 1; }
  done

  in_lab conformance --type opencl --rules L7,K1 --json >"$lab/rules.json" || { cat "$lab/rules.json" && exit 1; }
  grep -Eq '"passed" *: *2,' "$lab/rules.json"
done

# The last kit has both bindings. It needs only an old glibc, and every step of prove runs on PoCL and passes.
[[ $(grep -raohE 'GLIBC_2\.[0-9]+' "$lab/läb machine/accelport-kit/runtime" | cut -d. -f2 | sort -n | tail -n 1) -le 28 ]]
in_lab prove --timeout 1200 >"$lab/report.md" || { cat "$lab/report.md" && exit 1; }
cat "$lab/report.md"
grep -q '^### .* on opencl:0' "$lab/report.md"
grep -q '^Steps: .* 0 failed and 0 skipped' "$lab/report.md"

"$CI_TOOLS/torch/bin/python" tools/prove/src/test/python/encoder_outputs.py |
  cmp - tools/prove/src/main/resources/io/accelport/prove/encoder-outputs.txt

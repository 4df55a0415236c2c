# Nothing that was released has been broken.
status=0
released=$(tools/scripts/build-release) || status=$?
if ((status == 3)); then
  echo "SKIPPED: the released commit is out of this clone's reach, as said above."
  exit 0
fi
((status == 0))

tools/scripts/compare-api --built

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
source tools/scripts/launch.sh
launch_prepare tools/cli
cli=$launch_lib
launch_prepare examples
examples=$launch_lib

# today_with FOLDER RELEASED_JAR... prints the class path of FOLDER, with released jars in place of today's.
today_with() {
  local jar
  for jar in "${@:2}"; do printf '%s:' "$jar"; done
  ls "$1"/*.jar | grep -vFf <(basename -a -s .jar "${@:2}" | sed 's#.*#/&-0#') | paste -sd:
}
plugins=("$released"/api/accelport-plugin-{host,opencl}.jar)

echo "the released host and OpenCL plugins, on today's runtime"
report=$("$launch_java" -cp "$(today_with "$cli" "${plugins[@]}")" io.accelport.cli.Main check)
echo "$report"
grep -Eq '^host:0 .* passed$' <<<"$report"
grep -Eq '^opencl:0 .* passed$' <<<"$report"

echo "the released examples, on today's runtime with today's plugins and with the released ones"
seq 1000000 >"$work/in"
program=$released/examples/accelport-examples.jar
for jars in "$(today_with "$examples" "$program")" "$(today_with "$examples" "$program" "${plugins[@]}")"; do
  for device in host:0 opencl:0; do
    "$launch_java" -cp "$jars" io.accelport.examples.Examples pipeline --device $device "$work/in" "$work/inverted"
    "$launch_java" -cp "$jars" io.accelport.examples.Examples pipeline --device $device "$work/inverted" "$work/out"
    ! cmp -s "$work/in" "$work/inverted" || { echo "The kernel changed nothing on $device." && exit 1; }
    cmp "$work/in" "$work/out"
    rm "$work/inverted" "$work/out"
  done
done

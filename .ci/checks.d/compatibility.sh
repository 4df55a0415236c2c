# Nothing that was released has been broken.
status=0
released=$(tools/scripts/build-release) || status=$?
if ((status == 3)); then
  echo "SKIPPED: the released commit is out of this clone's reach, as said above."
  exit 0
fi
((status == 0))

tools/scripts/compare-api --built

echo "the released host and OpenCL plugins, on today's runtime"
source tools/scripts/launch.sh
launch_prepare tools/cli
jars=$(ls "$launch_lib"/*.jar | grep -Ev 'accelport-plugin-(host|opencl)-' | paste -sd:)
jars=$released/api/accelport-plugin-host.jar:$released/api/accelport-plugin-opencl.jar:$jars
report=$("$launch_java" -cp "$jars" io.accelport.cli.Main check)
echo "$report"
grep -Eq '^host:0 .* passed$' <<<"$report"
grep -Eq '^opencl:0 .* passed$' <<<"$report"

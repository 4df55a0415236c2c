# The launcher ships all four vendors' plugins, and exits 0 whatever they find.
report=$(./accelport check --json)
for type in cuda hip bang npu; do
  grep -Eq "\"type\" ?: ?\"$type\"" <<<"$report" || { echo "No $type backend in: $report" && exit 1; }
done

# The README's first command, on both JDKs, with nothing on standard error once it is built.
./accelport --version >/dev/null
for home in "$JDK17_HOME" "$JDK25_HOME"; do
  report=$(JAVA_HOME=$home ./accelport check --device host:0 2>target/check.err)
  echo "$report"
  grep -Eq '^host:0 .* passed$' <<<"$report"
  if [[ -s target/check.err ]]; then
    cat target/check.err
    exit 1
  fi
done

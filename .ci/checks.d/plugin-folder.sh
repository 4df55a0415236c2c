# A plugin compiled against the SPI's jar alone works from a folder, beside jars that cannot.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bin=${JAVA_HOME:+$JAVA_HOME/bin/}
template=examples/vendor-template/src/main
spi=$(ls spi/target/accelport-spi-*.jar | grep -Ev -- '-(sources|javadoc)\.jar$')
mkdir "$work/plugins"

# build NAME SED_SCRIPT makes a jar of the vendor template, edited by the script.
build() {
  mkdir "$work/$1"
  sed "$2" "$template/java/com/acme/accelport/AcmeProvider.java" >"$work/$1/AcmeProvider.java"
  "${bin}javac" -cp "$spi" -d "$work/$1/classes" "$work/$1/AcmeProvider.java"
  "${bin}jar" cf "$work/plugins/$1.jar" -C "$work/$1/classes" . -C "$template/resources" .
}

build acme ''
build future 's/SPI_VERSION, "acme"/SPI_VERSION + 1, "future"/'
head -c 1000 "$work/plugins/acme.jar" >"$work/plugins/truncated.jar"
"${bin}jar" cf "$work/plugins/library.jar" -C "$work/acme/classes" .

report=$(./accelport check --plugins "$work/plugins")
for expected in '^acme:0 .* passed$' '^future is broken.*SPI version' '^truncated.jar is broken' '^library.jar is broken.*no provider'; do
  grep -Eq "$expected" <<<"$report" || { echo "Nothing matches '$expected' in: $report" && exit 1; }
done

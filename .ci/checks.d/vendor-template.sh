#!/usr/bin/env bash
# Builds the vendor template as the Maven project that it is, and certifies its jar from a plugin folder.
# A copy of the sources stands in for the published artifacts, so that nothing is installed.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/accelport"
git ls-files -z | tar --null -T - -cf - | tar -xf - -C "$work/accelport"
mv "$work/accelport/examples/vendor-template" "$work/acme"
cat >"$work/pom.xml" <<'POM'
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>check</groupId>
  <artifactId>check</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <modules>
    <module>accelport</module>
    <module>acme</module>
  </modules>
</project>
POM

mvn -B -ntp -q -f "$work/pom.xml" -Dquick -pl :acme-accelport-plugin -am \
  -Dtest=AcmeConformanceTest -Dsurefire.failIfNoSpecifiedTests=false package
grep -q 'L2 An open backend has a device' "$work"/acme/target/surefire-reports/TEST-*.xml
./accelport conformance --plugins "$work/acme/target" --type acme | tail -n 1

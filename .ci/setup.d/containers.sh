# The stock OSGi containers and third-party bundles that docs/runbook.md names, under file names without versions.
containers=(
  org.apache.karaf:apache-karaf:4.4.10:tar.gz
  org.apache.felix:org.apache.felix.main:7.0.5
  org.eclipse.platform:org.eclipse.osgi:3.23.0
  org.apache.felix:org.apache.felix.gogo.runtime:1.1.6
  org.apache.felix:org.apache.felix.gogo.shell:1.1.4
  org.apache.felix:org.apache.felix.gogo.command:1.1.2
  org.apache.felix:org.apache.felix.configadmin:1.9.26
  org.apache.aries.spifly:org.apache.aries.spifly.dynamic.framework.extension:1.3.7
)
if [[ $(cat "$CI_TOOLS/containers/.packages" 2>/dev/null) != "${containers[*]}" ]]; then
  rm -rf "$CI_TOOLS/containers"
  for artifact in "${containers[@]}"; do
    mvn -B -q -N -Dquick dependency:copy -Dartifact="$artifact" -Dmdep.stripVersion -DoutputDirectory="$CI_TOOLS/containers"
  done
  echo "${containers[*]}" >"$CI_TOOLS/containers/.packages"
fi

#!/usr/bin/env bash
# Installs a clone of the last commit, and uses the result from outside the checkout as a user would.
set -euo pipefail

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
jdk=${JAVA_HOME:+$JAVA_HOME/bin/}
installed=$work/repository/io/accelport
few_programs=-Daccelport.conformance.effort=0.02

fail() {
  echo "release check: $1" >&2
  exit 1
}

maven() {
  mvn -B -ntp -Dstyle.color=never -Dmaven.repo.local="$work/repository" "$@" >"$work/maven.log" 2>&1 ||
    { tail -n 60 "$work/maven.log" && fail "mvn $* failed in $PWD"; }
}

# A local repository that links to the usual one for every group but ours, so little is downloaded and ours stay here.
layer_repository() {
  local usual=${MAVEN_REPOSITORY:-$HOME/.m2/repository} group
  mkdir -p "$work/repository/io"
  for group in "$usual"/* "$usual"/io/*; do
    case ${group#"$usual"/} in
      io | io/accelport) ;;
      *) [[ ! -d $group ]] || ln -s "$group" "$work/repository/${group#"$usual"/}" ;;
    esac
  done
}

# The tests and linters have run on this commit already.
build_clone() {
  git -c advice.detachedHead=false clone -q "file://$checkout" "$1"
  (cd "$1" && maven -Prelease,documentation -Dquick -Dmaven.test.skip install "${@:2}")
}

check_what_is_installed() {
  local listed library
  listed=$(sed -n '/<dependencyManagement>/,/<\/dependencyManagement>/s#.*<artifactId>\(.*\)</artifactId>#\1#p' \
    "$installed/accelport-bom/$version"/*.pom | sort)
  diff <(echo "$listed") <(ls "$installed" | grep -vxE 'accelport-(bom|parent|cli)' | sort) ||
    fail "the BOM (<) differs from what was installed (>). A module for tests must set maven.install.skip."
  for library in $listed; do
    grep -aq io/accelport/ "$installed/$library/$version/$library-$version-sources.jar" || fail "$library has no sources"
    [[ -f $installed/$library/$version/$library-$version-javadoc.jar ]] || fail "$library has no Javadoc jar"
  done
}

# new_project NAME ARTIFACT... makes a project that imports the BOM, and copies what it depends on to its lib/.
new_project() {
  local folder=$work/$1
  shift
  mkdir -p "$folder"
  cat >"$folder/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
  <dependencyManagement><dependencies><dependency>
    <groupId>io.accelport</groupId><artifactId>accelport-bom</artifactId><version>$version</version>
    <type>pom</type><scope>import</scope>
  </dependency></dependencies></dependencyManagement>
  <dependencies>
    $(printf '<dependency><groupId>io.accelport</groupId><artifactId>%s</artifactId></dependency>' "$@")
  </dependencies>
</project>
POM
  (cd "$folder" && maven org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
    -DoutputDirectory=lib -Dmdep.stripVersion)
}

check_runtime_footprint() {
  new_project framework accelport-runtime
  diff <(printf '%s.jar\n' accelport-{allocator,registry,runtime,spi} jspecify slf4j-api) <(ls "$work/framework/lib") ||
    fail "the runtime must bring in nothing but SLF4J and the annotations"
}

expect_example() {
  local printed
  printed=$("$@" 2>errors) || { cat errors && fail "the README's example failed: $*"; }
  [[ $printed == 'host:0 [1.0, 2.0, 0.0, 0.0]' ]] || fail "the README's example printed '$printed': $*"
}

check_readme_example() (
  new_project app accelport-runtime accelport-plugin-host
  cd "$work/app"
  {
    echo 'package app; import io.accelport.runtime.*; import java.util.Arrays;'
    echo 'public class Main { public static void main(String[] args) {'
    awk '/^```/ && inside { exit } inside { print } /^```java/ { inside = 1 }' "$work/first/README.md"
    echo '} }'
  } >Main.java
  echo 'module app { requires io.accelport.runtime; }' >module-info.java

  "${jdk}javac" -cp 'lib/*' -d classes Main.java
  expect_example "${jdk}java" -cp 'classes:lib/*' app.Main
  "${jdk}javac" -p lib -d module Main.java module-info.java
  expect_example "${jdk}java" -p module:lib -m app/app.Main
  "${jdk}jlink" -p module:lib --add-modules app,io.accelport.plugin.host --output image
  [[ $(image/bin/java --list-modules) != *jdk.jfr* ]] || fail "the runtime must not need jdk.jfr"
  expect_example image/bin/java -m app/app.Main
)

check_archive() (
  mkdir "$work/my tools"
  cd "$work/my tools"
  tar -xzf "$installed/accelport-cli/$version/accelport-cli-$version-bin.tar.gz"
  ln -s "accelport-$version/bin/accelport" accelport
  report=$(./accelport check) || fail "check failed: $report"
  grep -Eq '^host:0 .* passed$' <<<"$report" || fail "check did not pass host:0: $report"
  offered=$(bash -c 'source "$1"; COMP_WORDS=(accelport rep) COMP_CWORD=1 COMP_LINE="accelport rep"
    _complete_accelport; echo "${COMPREPLY[*]}"' bash "accelport-$version/completion/accelport")
  [[ $offered == replay ]] || fail "'accelport rep' completes to '$offered'"
)

check_vendor_template() (
  cp -r "$work/first/examples/vendor-template" "$work/acme"
  cd "$work/acme"
  maven package "$few_programs"
  grep -q 'L2 An open backend has a device' target/surefire-reports/TEST-*.xml || fail "the template ran no rules"
  JAVA_OPTS=$few_programs "$work/my tools/accelport" conformance --plugins target --type acme | tail -n 1
)

check_template_as_module_and_bundle() (
  new_project server accelport-osgi
  cd "$work/server"
  jar=$(echo "$work"/acme/target/*.jar)
  cat >Main.java <<'JAVA'
package app;

public class Main {
    public static void main(String[] bundles) throws Exception {
        try (var port = io.accelport.runtime.Accelport.open();
                var felix = io.accelport.osgi.EmbeddedFelix.start(port, java.nio.file.Path.of("felix"))) {
            for (String bundle : bundles) {
                felix.install(java.nio.file.Path.of(bundle));
            }
            port.device("acme:0").defaultStream().allocate(8).close();
        }
    }
}
JAVA
  echo 'module app { requires io.accelport.osgi; }' >module-info.java
  "${jdk}javac" -p lib -d module Main.java module-info.java
  "${jdk}java" -p "module:lib:$jar" -m app/app.Main || fail "the template does not work on the module path"
  "${jdk}java" -cp 'module:lib/*' app.Main "$jar" || fail "the template does not work as a bundle"
)

check_kotlin_template() (
  cp -r "$work/first/examples/vendor-template-kotlin" "$work/acme-kotlin"
  cd "$work/acme-kotlin"
  maven package "$few_programs"
  grep -q 'L2 An open backend has a device' target/surefire-reports/TEST-*.xml || fail "the template ran no rules"
  "${jdk}java" -cp "$work/server/lib/*" "$checkout/.ci/programs/SwapTemplate.java" target/*.jar ||
    fail "the Kotlin template does not swap"
)

checksums() (
  cd "$1"
  find . -regex '.*/target/accelport-[^/]*\.\(jar\|zip\|tar\.gz\)' -exec sha256sum {} + | sort -k 2
)

check_second_build() {
  # Doclint cannot ask for comments without asking for every tag too, so this build only lists what is missing.
  TZ=Pacific/Auckland build_clone "$work/second" -Ddoclint=all -Dmaven.javadoc.failOnWarnings=false
  grep -q 'warning: no @' "$work/maven.log" || fail "doclint did not look for missing comments"
  ! grep -A 1 'warning: no comment' "$work/maven.log" || fail "something that is exported has no Javadoc"
  diff <(checksums "$work/first") <(checksums "$work/second") || fail "two builds of one commit differ"
  echo "$(checksums "$work/second" | wc -l) files are the same in two builds"
}

layer_repository
TZ=UTC build_clone "$work/first"
version=$(basename "$installed"/accelport-bom/[0-9]*)
for check in what_is_installed runtime_footprint readme_example archive vendor_template \
  template_as_module_and_bundle kotlin_template second_build; do
  echo "-- ${check//_/ }"
  "check_$check"
done

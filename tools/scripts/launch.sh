# Builds a module if its sources have changed, then runs it. Source this file from bash, and call:
#
#   launch MODULE MAIN_CLASS [ARGS...]   replaces the shell with the program
#   launch_prepare MODULE                only builds; sets $launch_java and $launch_lib, a folder of jars
#
# Set the array launch_rehearsal to the arguments of a harmless run, and the classes which that run loads are
# archived for a quicker start. Honours JAVA_HOME and JAVA_OPTS. Writes nothing to standard output.

launch_root=$(CDPATH='' cd -P -- "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
launch_cache=$launch_root/target/launch
source "$launch_root/tools/scripts/java.sh"

# A checksum of everything that goes into the jars. File times would miss a restored file, and clocks differ.
launch_fingerprint() (
  cd "$launch_root"
  shopt -s nullglob
  find pom.xml ./*/pom.xm[l] ./*/*.bn[d] ./*/src/mai[n] ./*/*/pom.xm[l] ./*/*/*.bn[d] ./*/*/src/mai[n] -type f \
    ! -path '*/target/*' -exec cksum {} + | LC_ALL=C sort | cksum | tr ' ' -
)

# Waits until no other launcher is building. Call it in a subshell, whose end releases the lock.
launch_lock() {
  local waiting='accelport: waiting for another build to finish' holder
  if command -v flock >/dev/null; then
    exec 9>"$launch_cache/lock"
    flock -n 9 || { echo "$waiting" >&2 && flock 9; }
    return
  fi
  until ln -s $$ "$launch_cache/holder" 2>/dev/null; do
    [[ -z $waiting ]] || echo "$waiting" >&2
    waiting=''
    holder=$(readlink "$launch_cache/holder") || continue
    if kill -0 "$holder" 2>/dev/null; then sleep 1; else rm -f "$launch_cache/holder"; fi
  done
  trap 'rm -f "$launch_cache/holder"' EXIT
}

launch_forget_compilations() {
  rm -rf "$launch_root"/{*,*/*}/target/maven-status
}

# Builds MODULE and publishes private copies of its jars as FOLDER, so that a later build disturbs no running program.
launch_build() (
  local module=$1 folder=$2 log=$launch_cache/build.log jars=() old
  mkdir -p "${folder%/*}" 2>/dev/null && [[ -w ${folder%/*} ]] ||
    launch_fail "cannot build, because $launch_cache cannot be written."
  launch_lock
  [[ ! -d $folder ]] || return 0
  command -v mvn >/dev/null || launch_fail "Maven is needed to build from source. Install it, so that mvn is on the PATH."

  echo "accelport: building ${module##*/} (on first use, and when the sources change)" >&2
  cd "$launch_root"
  # Maven goes by file times. Without its records it compiles everything, now and in the next build with the linters.
  launch_forget_compilations
  if ! mvn -B -ntp -Dstyle.color=never -Dquick -Dmaven.test.skip -pl "$module" -am package dependency:build-classpath \
    -DincludeScope=runtime -Dmdep.outputFile=target/launch.classpath -Dmdep.pathSeparator=: </dev/null >"$log" 2>&1; then
    { grep '^\[ERROR\] .' "$log" || tail -n 20 "$log"; } | sed -n 1,20p >&2
    launch_fail "the build failed. It needs a full JDK and access to Maven's repository; the log is $log"
  fi
  launch_forget_compilations

  rm -rf "$folder.new"
  mkdir -p "$folder.new/lib"
  IFS=: read -r -a jars <"$module/target/launch.classpath" || true
  cp "$(ls -t "$module"/target/accelport-*.jar | grep -Ev -- '-(sources|javadoc|tests)\.jar$' | sed -n 1p)" \
    ${jars[@]+"${jars[@]}"} "$folder.new/lib/"
  mv "$folder.new" "$folder"
  # The build before this one stays, since a program may be starting from it.
  ls -t "${folder%/*}" | sed 1,2d | while IFS= read -r old; do rm -rf "${folder%/*}/${old:?}"; done
)

launch_prepare() {
  launch_find_java
  local folder
  folder=$launch_cache/$1/$(launch_fingerprint)
  [[ -d $folder ]] || launch_build "$1" "$folder"
  launch_lib=$folder/lib
}

launch() {
  local module=$1 main=$2 archive
  shift 2
  launch_use_utf8
  launch_prepare "$module"
  launch_set_options "$launch_lib"

  if [[ -n ${launch_rehearsal+set} ]]; then
    archive=${launch_lib%/lib}/classes-$launch_java_version.jsa
    if [[ ! -e $archive && -w ${archive%/*} ]]; then
      "$launch_java" "${launch_options[@]}" "-XX:ArchiveClassesAtExit=$archive.$$" "$main" "${launch_rehearsal[@]}" \
        </dev/null >/dev/null 2>&1 || true
      # An empty archive marks a JVM that cannot make one.
      mv -f "$archive.$$" "$archive" 2>/dev/null || : >>"$archive"
    fi
    [[ ! -s $archive ]] || launch_options+=("-XX:SharedArchiveFile=$archive")
  fi

  launch_exec "$main" "$@"
}

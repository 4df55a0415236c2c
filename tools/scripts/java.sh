# Finds and starts Java, for the launcher in a checkout and for the one in the archive. Source this file from bash.

launch_fail() {
  printf 'accelport: %s\n' "$1" >&2
  exit 2
}

# Sets launch_java, launch_java_version and launch_java_major.
launch_find_java() {
  if [[ -n ${JAVA_HOME:-} ]]; then
    launch_java=$JAVA_HOME/bin/java
    [[ -x $launch_java ]] || launch_fail "JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at JDK 17 or later."
  else
    launch_java=$(command -v java) || launch_fail "no Java found. Install JDK 17 or later, or set JAVA_HOME."
  fi

  # Reading the JDK's release file saves starting a JVM.
  local real about='' pattern='(JAVA_VERSION=|version )"(([0-9]+)[^"]*)"'
  real=$(readlink -f "$launch_java" 2>/dev/null) || real=$launch_java
  [[ ! -r ${real%/bin/java}/release ]] || about=$(<"${real%/bin/java}/release")
  [[ $about =~ $pattern ]] || about=$("$launch_java" -version 2>&1) || true
  [[ $about =~ $pattern ]] || launch_fail "$launch_java does not run. Install JDK 17 or later, or set JAVA_HOME."
  launch_java_version=${BASH_REMATCH[2]}
  launch_java_major=${BASH_REMATCH[3]}
  ((launch_java_major >= 17)) ||
    launch_fail "$launch_java is Java $launch_java_version. Install JDK 17 or later, or set JAVA_HOME."
}

# In the C locale a JVM cannot open a file whose name is not ASCII.
launch_use_utf8() {
  if [[ $OSTYPE == linux* && ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} =~ ^(C|POSIX)$ ]]; then
    export LC_ALL=C.UTF-8
  fi
}

# Sets the array launch_options for a folder of jars.
launch_set_options() {
  launch_options=(--enable-native-access=ALL-UNNAMED)
  ((launch_java_major < 23)) || launch_options+=(--sun-misc-unsafe-memory-access=allow)
  # The JVM's own log would otherwise go to standard output.
  launch_options+=(-Xlog:disable '-Xlog:all=warning,cds*=off:stderr' -cp "$1/*")
}

# launch_exec MAIN_CLASS [ARGS...] replaces the shell with the program.
launch_exec() {
  local user=()
  read -r -d '' -a user <<<"${JAVA_OPTS:-}" || true
  exec "$launch_java" "${launch_options[@]}" ${user[@]+"${user[@]}"} "$@"
}

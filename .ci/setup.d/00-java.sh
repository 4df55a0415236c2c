# Maven and both JDKs. Sets JDK17_HOME and JDK25_HOME.

find_jdk() {
  local home
  for home in /usr/lib/jvm/* "$CI_TOOLS/jdk$1/lib/jvm"; do
    if [[ -x $home/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

command -v mvn >/dev/null || apt_install maven
find_jdk 17 >/dev/null || apt_install openjdk-17-jdk-headless
find_jdk 25 >/dev/null || conda_env jdk25 openjdk=25
JDK17_HOME=$(find_jdk 17)
JDK25_HOME=$(find_jdk 25)
export JDK17_HOME JDK25_HOME

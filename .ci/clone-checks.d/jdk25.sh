# What differs on JDK 25: the compiler, the native binding, host memory and virtual threads.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
copy_checkout "$copy"
cd "$copy"
# Fake drivers this large also run the rules for sizes beyond 4 GiB, through both bindings. They take about 9 GiB of memory.
JAVA_HOME=$JDK25_HOME mvn -B -ntp -T1 verify -Pjdk25 -Daccelport.double.gib=20

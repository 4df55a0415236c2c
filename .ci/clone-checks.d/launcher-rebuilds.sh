# The launcher, in an unbuilt copy of the checkout whose path has a space, called through a link from elsewhere.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy="$scratch/my checkout"
copy_checkout "$copy"
cd "$scratch"
ln -s "my checkout/accelport" link
printf 'a 0 512 0\n' >"größe 1.trace"

# expect COUNT PATTERN FILE...
expect() {
  [[ $(cat "${@:3}" | grep -c -- "$2") == "$1" ]] || { echo "expected $1 of '$2' in:" && cat "${@:3}" && exit 1; }
}

echo "two at once build once, and keep standard output for the result"
./link replay --json "größe 1.trace" >out1 2>err1 &
LC_ALL=C ./link replay --json "größe 1.trace" >out2 2>err2
wait $!
expect 1 'building cli' err1 err2
expect 2 '"peak_requested": 512' out1 out2
expect 2 '^{$' <(head -qn 1 out1 out2)

echo "an unchanged checkout is not built again, and JAVA_OPTS reaches the JVM"
JAVA_OPTS='-Xmx99m -XshowSettings:vm' ./link --help >out1 2>err1
expect 0 building err1
expect 1 '99.00M' err1

echo "a changed source is built, even with an old date"
main="$copy/tools/cli/src/main/java/io/accelport/cli/Main.java"
sed -i 's/One JVM API/A changed API/' "$main"
touch -d 2001-01-01 "$main"
./link --help >out1 2>err1
expect 1 'A changed API' out1

echo "a build that fails, and a missing JDK, exit with 2 and say why"
echo broken >>"$main"
./link --help >out1 2>err1 || echo "status $?" >>err1
JAVA_HOME=$scratch ./link --help >>out1 2>>err1 || echo "status $?" >>err1
expect 2 '^status 2$' err1
expect 1 'the build failed' err1
expect 1 'JDK 17 or later' err1
expect 0 . out1

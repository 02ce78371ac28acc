# What the checks against the releases share. make/releases.mk builds each release in a folder of $KERNWERK_RELEASED.
export KERNWERK_DEVICE=cpu
checkout=$PWD
java=$JAVA_HOME/bin/java
javac=$JAVA_HOME/bin/javac
dotnet=$DOTNET_ROOT/dotnet
spark_jars=$(cat bindings/spark/target/cluster.classpath)

new_library=$KERNWERK_RELEASE/libkernwerk.so
new_jar=$checkout/bindings/java/target/kernwerk-$KERNWERK_VERSION.jar
new_spark_jar=$checkout/bindings/spark/target/kernwerk-spark-$KERNWERK_VERSION.jar

# It is inside the checkout, so that nuget.config holds there.
scratch=$(mktemp -d "$checkout/build/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# for_each_release CHECK...: calls each function, with the release's parts in old_* and an empty folder in $work.
for_each_release() {
    local check
    for old in $KERNWERK_RELEASED; do
        old_library=$old/target/release/libkernwerk.so
        old_jar=$old/bindings/java/target/kernwerk-released.jar
        old_spark_jar=$old/bindings/spark/target/kernwerk-spark-released.jar
        for check in "$@"; do
            echo "== $check, against ${old##*/}"
            work=$(mktemp -d "$scratch/XXXXXX")
            "$check"
        done
    done
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    "$@" > "$work/log" 2>&1 || { cat "$work/log"; return 1; }
}

# fails_with TEXT COMMAND...: the command fails, and its output has this text.
fails_with() {
    local text=$1
    shift
    if "$@" > "$work/log" 2>&1 || ! grep -qF -e "$text" "$work/log"; then
        cat "$work/log"
        echo "expected a failure with \"$text\" from: $*"
        return 1
    fi
}

# run_spark LIBRARY CLASSPATH CLASS ARGUMENT...: runs a program with Spark in its own JVM, on loopback.
run_spark() {
    local library=$1 classpath=$2
    shift 2
    SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
        --add-opens=java.base/{java.lang,java.lang.invoke,java.net,java.nio,java.util,sun.nio.ch}=ALL-UNNAMED \
        -Dspark.master='local[2]' -Dspark.ui.enabled=false -Dspark.sql.shuffle.partitions=2 -Djava.io.tmpdir="$work" \
        -Dkernwerk.library="$library" -cp "$checkout/bindings/spark/src/test/cluster:$classpath:$spark_jars" "$@"
}

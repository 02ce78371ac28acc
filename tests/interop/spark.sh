#!/usr/bin/env bash
# The Spark binding's tests and example, on a standalone master and two workers on loopback.
# With arguments, only the tests run, and the arguments go to JUnit's console launcher in place of the choice of all.
set -euo pipefail
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
module=$PWD/bindings/spark
library=$(realpath "$KERNWERK_RELEASE/libkernwerk.so")
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# Short-lived JVMs start sooner with these. A measurement gets spark-submit's own.
quick=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
[[ -z ${KERNWERK_SPARK_COMPARE:-} ]] || quick=(--add-modules=jdk.incubator.vector)

read -ra maven <<< "${MVN:-mvn --batch-mode --no-transfer-progress}"
MAVEN_OPTS="${quick[*]} ${MAVEN_OPTS:-}" "${maven[@]}" --quiet -f bindings/pom.xml -pl spark -am -Pcluster-test \
    -Drevision="$version" -DskipTests package

work=$(mktemp -d)
groups=()
finish() {
    local status=$? group
    trap '' INT TERM # A second signal must not cut this short.
    for group in "${groups[@]}"; do
        kill -KILL -- "-$group" || true
        wait "$group" || true
    done 2> /dev/null
    if ((status == 0)); then rm -rf "$work"; else echo "Spark's logs are in $work" >&2; fi
}
trap finish EXIT
trap 'trap "" INT TERM; exit 130' INT TERM

# Workers need a Spark home to launch executors from, and its jars are all that they need of it.
unset "${!SPARK_@}" HADOOP_CONF_DIR YARN_CONF_DIR
export SPARK_HOME=$work/home SPARK_CONF_DIR=$module/src/test/cluster SPARK_SCALA_VERSION=2.13
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_LOCAL_DIRS=$work/local
mkdir -p "$SPARK_HOME/jars" "$work/tmp"
tr : '\0' < "$module/target/cluster.classpath" | xargs -0 ln -s -t "$SPARK_HOME/jars"

mkdir "$work/driver"
cc -shared -fPIC tests/driver/libcuda.c -o "$work/driver/libcuda.so.1"
ln -s libcuda.so.1 "$work/driver/libcuda.so"

# Runs a JVM in a process group of its own, so that a worker's executors end with it.
start() {
    local log=$work/$1.log
    shift
    set -m
    (cd "$work" && exec "$java" -cp "$SPARK_CONF_DIR:$SPARK_HOME/jars/*" -Djava.io.tmpdir="$work/tmp" "$@") \
        < /dev/null 2> "$log" &
    set +m
    groups+=($!)
}

await_master() {
    local count=$1 line=$2
    for _ in {1..600}; do
        (($(grep -c "$line" "$work/master.log" 2> /dev/null) + 0 >= count)) && return
        kill -0 "${groups[@]}" || break
        sleep 0.2
    done
    echo "the master's log lacks \"$line\"" >&2
    return 1
}

start master "${quick[@]}" org.apache.spark.deploy.master.Master --host 127.0.0.1 --port 0 --webui-port 0
await_master 1 'Starting Spark master at'
master=$(grep -om1 'spark://[0-9.:]*' "$work/master.log")
for gpu in 61 62; do
    STAND_IN_GPU=$gpu start "worker-$gpu" "${quick[@]}" -Dspark.worker.resource.gpu.amount=1 \
        -Dspark.worker.resource.gpu.discoveryScript="$SPARK_CONF_DIR/discover-gpus" \
        org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --port 0 --webui-port 0 --cores 2 --memory 4g \
        --work-dir "$work/worker-$gpu" "$master"
done
await_master 2 'Registering worker'

# What spark-submit does. The binding reaches the executors as a user's would, by --jars.
submit() {
    local class=$1 serializer=$2
    shift 2
    start "$class" "${quick[@]}" -Dkernwerk.library="$library" -Dfixtures="$module/src/test/fixtures" \
        -DstandInDriver="$work/driver" \
        --add-opens=java.base/{java.lang,java.lang.invoke,java.net,java.nio,java.util,sun.nio.ch}=ALL-UNNAMED \
        org.apache.spark.deploy.SparkSubmit --master "$master" --class "$class" \
        --jars "$PWD/bindings/java/target/kernwerk-$version.jar,$module/target/kernwerk-spark-$version.jar" \
        --conf spark.serializer="org.apache.spark.serializer.$serializer" \
        --conf spark.executor.extraJavaOptions="-Dkernwerk.library='$library' -Djava.io.tmpdir='$work/tmp'" \
        "$module/target/kernwerk-spark-$version-tests.jar" "$@"
    wait $! || { tail -n 30 "$work/$class.log" >&2; return 1; }
}

choice=(--select-package io.kernwerk.spark)
submit org.junit.platform.console.ConsoleLauncher JavaSerializer execute "${@:-${choice[@]}}" --fail-if-no-tests \
    --disable-banner --disable-ansi-colors --include-engine junit-jupiter \
    --config junit.jupiter.execution.timeout.default=10m \
    --config 'junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$OrderAnnotation'
(($# == 0)) || exit 0

submit SparkExample KryoSerializer > "$work/example.out"
cat "$work/example.out"
grep -qx '300 of 300 unseen points get their ring' "$work/example.out"
grep -qx '12 queens have 14200 solutions' "$work/example.out"

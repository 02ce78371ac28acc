"""fragments.py: the manual's code that needs a cluster or a GPU compiles. tests/interop/docs.sh starts it."""

import os
import subprocess
import tempfile
from pathlib import Path

from pages import FENCED, ROOT

SPARK_PROGRAM = """
import io.kernwerk.spark.*;
import org.apache.spark.ml.evaluation.*;
import org.apache.spark.sql.*;

class Fragments {
    SparkSession spark;
    Dataset<Row> points, train, test, embeddings, queries;

    void run() { %s }
}
"""

DEVICE_MEMORY_PROGRAM = """
#include <kernwerk.hpp>

void run(const float* points, std::uint32_t* labels, void* stream) { %s }
"""


def compile_blocks(page, language, program, file_name, *compiler):
    blocks = [code for kind, code in FENCED.findall((ROOT / "docs" / page).read_text()) if kind == language]
    assert blocks, f"{page} has no {language}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, file_name).write_text(program % "".join(f"{{\n{code}}}\n" for code in blocks))
        subprocess.run([*compiler, file_name], cwd=folder, check=True)
    print(f"{page}: {len(blocks)} compiled")


spark = ROOT / "bindings/spark/target"
classes = f"{spark}/classes:{ROOT}/bindings/java/target/classes:{(spark / 'cluster.classpath').read_text()}"
javac = Path(os.environ["JAVA_HOME"], "bin/javac")
compile_blocks("spark.md", "java", SPARK_PROGRAM, "Fragments.java", javac, "-proc:none", "-cp", classes)

cxx = ["c++", "-std=c++17", "-fsyntax-only", f"-I{ROOT}/include"]
compile_blocks("device-memory.md", "cpp", DEVICE_MEMORY_PROGRAM, "fragments.cpp", *cxx)

"""memory_caps.py JAVA ARGUMENT...: under any cap on its address space, a JVM's call ends or throws, and never aborts."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

STEP_BYTES = 2 << 20
MAX_HEADROOM_BYTES = 1 << 30
# Without a compiler or collector threads, the JVM itself asks for no memory once it runs.
QUIET_JVM = ["-Xint", "-XX:+UseSerialGC", "-Xms512m", "-Xmx512m"]
# Freed blocks go back to the system, and no thread has an arena in reserve, so that the cap is felt at once.
EXACT_MALLOC = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "65536"}


def address_space(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmSize:\s*(\d+) kB", status)[1]) << 10


def refusals_before_success(call):
    command = [*sys.argv[1:], *QUIET_JVM, "LargeCalls", call]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | EXACT_MALLOC, **pipes) as jvm:
        assert jvm.stdout.readline() == "done\n", f"{call} fails with no cap"
        used = address_space(jvm)
        for refusals, headroom in enumerate(range(STEP_BYTES, MAX_HEADROOM_BYTES, STEP_BYTES)):
            resource.prlimit(jvm.pid, resource.RLIMIT_AS, (used + headroom, resource.RLIM_INFINITY))
            print(file=jvm.stdin, flush=True)
            outcome = jvm.stdout.readline()
            if outcome == "done\n":
                return refusals
            assert outcome == "refused\n", f"{call} ended the JVM with {headroom >> 20} MiB to spare"
    raise AssertionError(f"{call} never succeeded")


# Copying the centres takes no memory outside Java's heap.
for call, needs_memory in [("pgain", True), ("products", True), ("title", True), ("centres", False)]:
    refusals = refusals_before_success(call)
    assert (refusals > 0) == needs_memory, f"{call} was refused {refusals} times"
    print(f"{call}: refused under {refusals} caps, then done")

"""commands.py OLD NEW: the command lines of cases.py give the same results with both programs."""

import re
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from cases import CASES
from inputs import write_inputs
from outcomes import agree, files_in, output_of, run


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def commands_and_flags(program, command=""):
    """Yields each (command, flag) that the help lists, and (command, "") for the command itself."""
    text = output_of(program, f"kernwerk {command} --help", ".")
    sections = dict(re.findall(r"^(\w[\w ]*):\n((?: .*\n|\n)*)", text, re.MULTILINE))
    options = sections.get("Options", "") if command else text
    yield command, ""
    for flags in re.findall(r"^ {2,6}(-[\w-]+(?:, --[\w-]+)?)", options, re.MULTILINE):
        if "--help" not in flags:
            yield from ((command, flag) for flag in flags.split(", "))
    for name in re.findall(r"^  (\w[\w-]*)", sections.get("Commands", ""), re.MULTILINE):
        if name != "help":
            yield from commands_and_flags(program, f"{command} {name}".strip())


def check_coverage(program):
    calls = [call for case in CASES for call in re.findall(r"kernwerk ([^;|]*)", case.line)]

    def is_used(command, flag):
        return any(call.startswith(command) and re.search(rf"(^| ){flag}(?![a-z-])|^{flag}$", call) for call in calls)

    listed = list(commands_and_flags(program))
    assert ("sync pull", "--jobs") in listed, "the help was misread"
    unused = [(command, flag) for command, flag in listed if not is_used(command, flag)]
    assert not unused, f"no case uses {unused}"


def outcome(program, case, folder, url):
    write_inputs(folder)
    done = run(program, case.line, folder, URL=f"{url}/{folder.name}")
    assert done.returncode == case.code, f"{program} exits with {done.returncode} in `{case.line}`: {done.stderr}"
    assert done.stdout or case.code, f"`{case.line}` prints nothing to compare"
    return done.stdout, sorted(files_in(folder))


def compare(old_program, new_program, root, url):
    for number, case in enumerate(CASES):
        old_output, old_files = outcome(old_program, case, root / f"old-{number}", url)
        new_output, new_files = outcome(new_program, case, root / f"new-{number}", url)
        assert old_files == new_files, f"`{case.line}` differs in the files {set(old_files) ^ set(new_files)}"
        if case.tolerance:
            same = agree(old_output.decode(), new_output.decode(), case.tolerance)
        else:
            same = old_output == new_output
        assert same, f"`{case.line}` printed\n{old_output[:2000]}\nand now prints\n{new_output[:2000]}"


old, new = sys.argv[1:]
check_coverage(old)
with tempfile.TemporaryDirectory() as name:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=name))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    compare(old, new, Path(name), f"http://127.0.0.1:{server.server_port}")
print(f"{len(CASES)} command lines give the release's results")

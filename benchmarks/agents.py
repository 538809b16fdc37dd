"""Measure the brief of merged changes, and a warm MCP call against the command.

    python benchmarks/agents.py CLONE... [--changes 50] [--repeats 7]

Each clone is copied, and its latest small change to code is taken as uncommitted work. That work is
edited before every run, so no answer is one that was given before. CPU time is read from /proc,
and includes git's.
"""

import argparse
import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from qa_gate import api

PROGRAM = str(Path(sys.executable).with_name("qa-gate"))
MOST_FILES = 5


def git(folder, *words):
    return subprocess.check_output(["git", "-C", folder, *words], text=True).strip()


def briefs(folder, count):
    """The length of each, and the latest change that is small and has code to rank."""
    project, lengths, latest = api.Project.open(folder), [], None
    for commit in git(folder, "rev-list", "--first-parent", f"-n{count}", "HEAD").split():
        ranking = api.rank(project, f"{commit}~", commit, code=False)
        lengths.append(len(api.render_ranking(ranking, "brief")))
        files = [file.path for file in ranking.files if not file.deleted]
        if not latest and 0 < len(files) <= MOST_FILES:
            latest = commit, files[0]
    return lengths, latest


def cpu_seconds():
    """Of the children that have ended, and of the server with its own."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = ended.ru_utime + ended.ru_stime
    for task in Path("/proc/self/task").iterdir():
        for child in (task / "children").read_text().split():
            fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
            total += sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return total


async def timings(folder, edited, repeats):
    async def command():
        words = [PROGRAM, "-C", folder, "rank", "--format", "brief"]
        subprocess.run(words, check=True, capture_output=True)

    async def call():
        result = await client.call_tool("review", {})
        assert not result.is_error, result

    times = {command: [], call: []}
    async with Client(StdioServerParameters(command=PROGRAM, args=["-C", folder, "mcp"])) as client:
        for run in [command, call] * (repeats + 1):
            edited.write_bytes(edited.read_bytes() + b"\n")
            wall, cpu = time.perf_counter(), cpu_seconds()
            await run()
            times[run].append((time.perf_counter() - wall, cpu_seconds() - cpu))
    return [[median(column) for column in zip(*own[1:], strict=True)] for own in times.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--changes", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    for clone in options.clones:
        with tempfile.TemporaryDirectory() as folder:
            git(".", "clone", "--quiet", "--shared", clone, folder)
            lengths, (commit, path) = briefs(folder, options.changes)
            print(
                f"{clone.name}: brief of {len(lengths)} changes: median {median(lengths):.0f} "
                f"characters, longest {max(lengths)}, {sum(n < 1000 for n in lengths)} under 1,000"
            )
            git(folder, "switch", "--quiet", "--create", "work", commit)
            git(folder, "reset", "--quiet", "--soft", "HEAD~")
            command, call = asyncio.run(timings(folder, Path(folder, path), options.repeats))
            for name, slow, fast in zip(("wall", "CPU"), command, call, strict=True):
                print(f"  {name}: command {slow:.2f} s, warm call {fast:.2f} s: {slow / fast:.1f}x")


if __name__ == "__main__":
    main()

"""`qa-gate mcp`: the tools, on the official SDK's server."""

import asyncio
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import Field

from qa_gate import __version__
from qa_gate.agents import answers
from qa_gate.errors import InputError, QaGateError
from qa_gate.git.repository import Repository
from qa_gate.history.project import Project
from qa_gate.text import printable

_INSTRUCTIONS = (
    "qa-gate knows this repository's past bug fixes. Call `why` before you delete or loosen code "
    "that you did not write, and `review` before you finish or commit."
)
Line = Annotated[int, Field(ge=1)]


def serve(folder: Path, cache_dir: Path | None = None) -> None:
    """Answer on stdin and stdout, until the client closes them."""
    try:
        from mcp.server.mcpserver import Context, MCPServer
        from mcp.server.mcpserver.exceptions import ToolError
        from mcp.types import ToolAnnotations
    except ImportError:
        raise InputError(
            "This needs the MCP SDK, version 2. Install qa-gate again with its `mcp` extra:"
            '\n  uv tool install --force "qa-gate[mcp] @ git+URL"'
        ) from None
    root = Repository(folder).root
    # A fork would copy the locks that the server's threads hold.
    multiprocessing.set_start_method("spawn", force=True)
    server = MCPServer(
        "qa-gate", instructions=_INSTRUCTIONS, version=__version__, log_level="ERROR"
    )
    reads_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    tool = server.tool(annotations=reads_only, structured_output=False)
    one_at_a_time = ThreadPoolExecutor(1)

    async def answered(context: Context, answer: Callable[[Project], str]) -> str:
        loop, steps = asyncio.get_running_loop(), count(1)

        def progress(task: str, done: int, total: int) -> None:
            # The protocol wants a number that only rises, and a run has several tasks.
            report = context.report_progress(next(steps), None, f"{task}: {done:,} of {total:,}")
            asyncio.run_coroutine_threadsafe(report, loop)

        def work() -> str:
            # Opened anew, since branches and the config change between calls.
            return answer(Project.open(root, cache_dir=cache_dir, progress=progress))

        try:
            return await loop.run_in_executor(one_at_a_time, work)
        except QaGateError as error:
            raise ToolError(printable(str(error))) from None

    @tool
    async def review(
        context: Context, base: str | None = None, head: str | None = None, staged: bool = False
    ) -> str:
        """Flag what a change does that a reviewer would miss, such as undoing a past fix or
        weakening a test. With no arguments it takes the current work: unpushed or unmerged commits,
        and all that is uncommitted. `base` and `head` are git revisions."""
        return await answered(context, lambda project: answers.review(project, base, head, staged))

    @tool
    async def why(context: Context, path: str, line: Line, end_line: Line | None = None) -> str:
        """Say which commits wrote these lines, and what past bug fixes did in their function. Ask
        before editing them. `path` is from the top of the repository."""
        return await answered(context, lambda project: answers.why(project, path, line, end_line))

    @tool
    async def riskiest(
        context: Context,
        paths: list[str] | None = None,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
    ) -> str:
        """List the committed files in which most defects are expected, in the whole repository or
        in these files, folders or globs."""
        return await answered(context, lambda p: answers.riskiest(p, paths or [], limit))

    @tool
    async def estimate(context: Context, record: str) -> str:
        """Estimate how many defects an inspection left. `record` is the name of a file in
        .qa-gate/inspections, which says who found which defect."""
        return await answered(context, lambda project: answers.estimate(project, record))

    server.run()

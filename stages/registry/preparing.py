"""Make an allowed entry ready to start: lock its package, or look up its address."""

import asyncio
import shutil
from collections.abc import Collection

from goldcall.runtime.concurrency import gather
from goldcall.runtime.process_scope import ProcessScope
from goldcall.runtime.registry.packages import lock_and_read
from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.addresses import refusal
from goldcall.runtime.servers.sandbox import missing_sandbox
from goldcall.schemas.errors import InfrastructureFailure, InputError
from goldcall.schemas.registry import Pin
from goldcall.schemas.servers import CrawledServer, Server
from goldcall.stages.registry import Chosen, skipped, with_options
from goldcall.stages.registry.inputs import OWN_FILE, Unusable
from goldcall.stages.registry.ways import refused_address

AT_ONCE = 4
FAILURES = {
    "install_failed": {"status": "failed"},
    "no_program": {"status": "failed", "reached": "installable"},
}


async def prepare(
    chosen: list[Chosen], scope: ProcessScope
) -> tuple[list[Server], list[CrawledServer]]:
    """The servers that can be started, in the order given, and a row for each of the rest."""
    if (missing := missing_sandbox()) and any(each.server.options.sandbox for each in chosen):
        raise InputError(f"A registry's server needs {missing}.")
    slots = asyncio.Semaphore(AT_ONCE)

    async def one(each: Chosen) -> Server | CrawledServer:
        try:
            async with slots:
                return await asyncio.to_thread(_ready, each, scope)
        except Unusable as problem:
            row = skipped(each.entry, problem, each.server.entry)
            return row.model_copy(update=FAILURES.get(problem.reason))

    done = await gather(map(one, chosen))
    servers = [each for each in done if isinstance(each, Server)]
    return servers, [each for each in done if isinstance(each, CrawledServer)]


def _ready(chosen: Chosen, scope: ProcessScope) -> Server:
    server, pin = chosen.server, chosen.pin
    if pin is None:
        if server.options.public_only and (why := refusal(str(server.entry.url))):
            raise refused_address(why)
        return server
    if pin.index == "npm" and not (shutil.which("node") and shutil.which("npm")):
        raise Unusable("needs_program", "It needs node and npm. Install Node.js.")
    try:
        contents = lock_and_read(pin, server, scope)
    except InfrastructureFailure as error:
        detail = Secrets().hide(f"{pin} could not be installed: {error}")
        raise Unusable("install_failed", detail) from None
    command = f"${{install}}/{contents.programs[program_of(pin, contents.programs)]}"
    entry = server.entry.model_copy(update={"command": command})
    return with_options(server.model_copy(update={"entry": entry}), licence=contents.licence)


def program_of(pin: Pin, names: Collection[str]) -> str:
    """The one that npx or uvx would run, or else the only one that can be meant."""
    wanted = pin.name.rpartition("/")[2]
    for fitting in (
        [name for name in names if name == wanted],
        [name for name in names if name.replace("_", "-") == wanted],
        [name for name in names if "mcp" in name.lower()],
        list(names),
    ):
        if len(fitting) == 1:
            return fitting[0]
    found = f"several programs ({', '.join(sorted(names)[:5])})" if names else "no program"
    raise Unusable("no_program", f"{pin} has {found}. {OWN_FILE}, with the command to run.")

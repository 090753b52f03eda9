"""Record a run as a flow on the user's Prefect server. Prefect is slow to import."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from goldcall.runtime.concurrency import Step
from goldcall.schemas.errors import InputError

T = TypeVar("T")
# Prefect pickles a flow, with all that it names, for each Dask worker. The work cannot go along.
_WORK: ContextVar[Callable[[Step], Awaitable[Any]]] = ContextVar("work")


def prefect_url() -> str | None:
    """From the environment or Prefect's profile."""
    from prefect.settings import PREFECT_API_URL

    url: str | None = PREFECT_API_URL.value()
    return url


async def as_task(name: str, work: Callable[[], Awaitable[T]]) -> T:
    """The ledger is our cache, and live servers cannot be task parameters."""
    from prefect import task
    from prefect.cache_policies import NO_CACHE

    async def run() -> T:
        return await work()

    # Prefect reads a run's name as a format string, unless it comes from a function.
    named = task(name=name, task_run_name=lambda: name, cache_policy=NO_CACHE, persist_result=False)
    return await named(run)()


async def _run_work() -> Any:
    return await _WORK.get()(as_task)


async def as_flow(name: str, work: Callable[[Step], Awaitable[T]], url: str) -> T:
    from prefect import flow

    async def run() -> T:
        result: T = await _run_work()
        return result

    await _require_answer(url)
    _WORK.set(work)
    return await flow(name=name, persist_result=False)(run)()


async def _require_answer(url: str) -> None:
    import httpx

    try:
        async with httpx.AsyncClient(timeout=30) as http:
            await http.get(f"{url}/health")
    except (httpx.ConnectError, httpx.UnsupportedProtocol) as error:
        if "CERTIFICATE" not in str(error):  # Prefect may have its own TLS settings.
            raise InputError(
                f"The Prefect server at {url} does not answer. Start it, or unset PREFECT_API_URL."
            ) from None

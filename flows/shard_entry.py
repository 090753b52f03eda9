"""The function that Dask runs. A scheduler imports it too, and must not stall on LiteLLM."""


def enter_shard(channel: str) -> None:
    from goldcall.flows.shard_task import run_shard

    run_shard(channel)

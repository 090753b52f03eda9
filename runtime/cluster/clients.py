"""LiteLLM in a process that runs one event loop after another."""

import litellm


def forget_closed_clients() -> None:
    """It keeps them by the id of their loop, which a later loop may have too."""
    litellm.in_memory_llm_clients_cache.flush_cache()  # type: ignore[no-untyped-call]

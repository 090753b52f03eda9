"""A program that serves one GGUF file on loopback, until its standard input closes."""

import os
import sys

import psutil
import xllamacpp

CONTEXT_TOKENS = 8192
PROMPT_CACHE_MIB = 2048


def _cores() -> int:
    # More threads than free cores is several times slower than too few.
    physical: int = psutil.cpu_count(logical=False) or 1
    allowed = getattr(os, "sched_getaffinity", None)
    return min(physical, len(allowed(0))) if allowed else physical


if __name__ == "__main__":
    settings = xllamacpp.CommonParams()
    settings.model.path = sys.argv[1]
    settings.api_keys = [sys.stdin.readline().strip()]
    settings.port = 0
    settings.n_ctx = CONTEXT_TOKENS
    settings.n_parallel = 1
    settings.cache_ram_mib = PROMPT_CACHE_MIB
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = _cores()
    # Calls repeat their prompts and each other, so drafting from earlier text saves time.
    settings.speculative.types = [
        xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_MOD
    ]
    drafts = settings.speculative.ngram_mod
    drafts.n_match, drafts.n_min, drafts.n_max = 4, 1, 7
    settings.warmup = False
    settings.verbosity = 0
    server = xllamacpp.Server(settings)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)

"""Files of the local models, fetched from the Hugging Face Hub once."""

from pathlib import Path
from typing import Any

from goldcall.schemas.errors import InputError


def download(repository: str, name: str, advice: str, **options: Any) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # A copy that is here is kept: newer weights would change the results of a resumed run.
    if isinstance(cached := try_to_load_from_cache(repository, name, **options), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, name, **options))
    except Exception as error:
        raise InputError(
            f"Could not download {name} of {repository} from the Hugging Face Hub: {error}\n"
            f"Check the network and run the command again, or {advice}."
        ) from error

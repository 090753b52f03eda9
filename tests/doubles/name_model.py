"""The real model for names, from this machine's cache. No test downloads it."""

import huggingface_hub
import pytest
from huggingface_hub import constants

from doubles.hub import Hub
from goldcall.runtime.models import entities

FETCH = "python -c 'from goldcall.runtime.models.entities import model_files; model_files()'"


@pytest.fixture(scope="module")
def loopback_hub():
    """It has no models."""
    with Hub() as hub, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", hub.url)
        patch.setattr(constants, "ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield hub


@pytest.fixture(scope="module")
def with_name_model(loopback_hub):
    cached = huggingface_hub.try_to_load_from_cache
    if not cached(entities.REPOSITORY, "model.safetensors", revision=entities.REVISION):
        pytest.skip(f"the model for names is not downloaded: {FETCH}")

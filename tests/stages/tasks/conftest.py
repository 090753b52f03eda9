import pytest
from doubles.setups import crawled
from doubles.task_script import desk, ready_tasks


@pytest.fixture(scope="session")
async def shop(tmp_path_factory):
    async with crawled(desk(tmp_path_factory.mktemp("desk"), tickets=True)) as (ctx, _):
        yield ctx


@pytest.fixture(scope="session")
async def tasks(shop):
    return await ready_tasks(shop)

"""NeMo Data Designer with six chained columns: `data_designer_peer.py URL ROWS IN_FLIGHT`.

It runs in an environment of its own, and prints the time at which its dataset is written.
"""

import os
import sys
import tempfile
import time

os.environ["NEMO_TELEMETRY_ENABLED"] = "false"

import data_designer.config as dd
from data_designer.interface import DataDesigner

url, rows, in_flight = sys.argv[1], *map(int, sys.argv[2:])
provider = dd.ModelProvider(name="scripted", endpoint=url, api_key="scripted-model")
parameters = dd.ChatCompletionInferenceParams(max_parallel_requests=in_flight)
model = dd.ModelConfig(
    alias="model",
    model="peer",
    provider="scripted",
    inference_parameters=parameters,
    skip_health_check=True,
)
builder = dd.DataDesignerConfigBuilder(model_configs=[model])
uuids = dd.SamplerColumnConfig(name="c0", sampler_type="uuid", params=dd.UUIDSamplerParams())
builder.add_column(uuids)
for number in range(1, 7):
    prompt = f"Row {{{{ c0 }}}}. Go on from: {{{{ c{number - 1} }}}}"
    builder.add_column(
        dd.LLMTextColumnConfig(
            name=f"c{number}", model_alias="model", system_prompt="Be brief.", prompt=prompt
        )
    )
with tempfile.TemporaryDirectory() as folder:
    designer = DataDesigner(artifact_path=folder, model_providers=[provider])
    designer.set_run_config(dd.RunConfig(otel_metrics_port=None))
    made = designer.create(builder, num_records=rows).load_dataset()
    assert len(made) == rows
    print(time.time())

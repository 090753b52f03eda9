# The settings of the reference release. docs/measurements.md says how it was made.
catalogue: [git, sqlite, filesystem, memory, todo-txt, vault, time, business-days]
# Another seed than that of version 1 makes every item anew.
seed: 2
items: 329
tracks:
  steps: 69
  dialogue: 27
  creation: [time, git, sqlite, filesystem, memory, finance-calc, todo-txt, char-index, regex]
languages: [en, zh]
translation_share: 0.3
time_share: 0.2
pair_share: 0.2
kinds: {single: 2, multiple: 5, parallel: 1.5, parallel_multiple: 1.5, lookup: 3, no_tool: 1.5, other_tool: 1.5, beyond_capability: 2, missing_info: 2}
probes: 1
models:
  writer: writer
  generators: [generator-a, generator-b]
  judge: judge
  user: user
  panel: [claude, embedded/smollm2-1.7b, embedded/smollm2-135m]
  task_panel: [claude]
# Each lane of benchmarks/relay.py is read by contexts of its own.
setups:
  writer: {model: openai/claude, api_base: "http://127.0.0.1:18700/writer", api_key_env: LANE}
  generator-a: {model: openai/claude, api_base: "http://127.0.0.1:18700/generator-a"}
  generator-b: {model: openai/claude, api_base: "http://127.0.0.1:18700/generator-b"}
  judge: {model: openai/claude, api_base: "http://127.0.0.1:18700/judge"}
  user: {model: openai/claude, api_base: "http://127.0.0.1:18700/user"}
  claude: {model: openai/claude, api_base: "http://127.0.0.1:18700/panel", api_key_env: LANE}
limits: {concurrency: 200, model_seconds: 6000, repair_rounds: 1, rounds: 4, live_servers: 40, start_seconds: 300, call_seconds: 180}
licence: apache-2.0
notes: >-
  Anthropic's Claude was writer, generator, judge, simulated user and the panel's strong model; its version and token
  counts were not recorded. Each role had contexts of its own, except that one generator's also played the user. A
  context answered up to several hundred prompts, so it could meet two of one family, or two tasks in one world. Some
  prompts of the creation track had not changed, and got its answers from version 1. No script wrote an
  answer, and none was edited. The roles share one model's blind spots.

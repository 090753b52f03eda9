# What the code does not describe itself. docs/generate.py makes docs/reference from both.
# A text here is added after the code's own. Links are relative to docs/reference.

pages:
  commands: |
    # Commands and Python

    Data goes to stdout, and progress to stderr. See also [exit statuses](../troubleshooting.md).
  config: |
    # Settings and file formats
  tables: |
    # Tables

    `goldcall sql` has each as a view. Unless it says otherwise, a table is the file `NAME.parquet` in a release or an evaluation's folder. One that the folder lacks is empty, and a column that an older release lacks is NULL. Arguments and schemas are JSON text. The macro `said(history, request)` gives an item's whole conversation.
  values: |
    # Reasons, errors and metrics

commands:
  flags:
    score:
      rules: "`bfcl` gives the verdicts of BFCL's checker: nothing is run, judged or left undecided"
  python:
    about: >-
      Keywords are the commands' flags. Functions that take time also take `progress`, such as `print`.
      Bad input raises `goldcall.InputError`, a kind of `goldcall.GoldcallError`. Nothing else in the package is public.
    names:
      build: "`release` (None if nothing was accepted, or calls wait), `changed`, `items`, `rejects`, `tasks`, `task_rejects`, `creation`, `creation_rejects`, `servers`, `held`, `accounts`, `stop`, `unfilled`, `uncovered` (each runnable tool that is in no gold call, with the cause) and `diff`."
      compare: "`notes`, `gate`, and in `pairs` a record for each pair of runs: `rate_before`, `rate_after`, `difference`, `low`, `high`, `p_value` (one-sided), `p_adjusted`, `verdict`, `won`, `lost`, `apart` (items not compared, by reason) and `usage`. `compare --json` prints the same."
      crawl: A record for each server, with `name`, `status`, `detail` and `tools`.
      diff: "`before`, `after`, `bump`, `only_descriptions`, and the lists `tools`, `added`, `repaired`, `retired`, `moved` (difficulty), `reviewed` and `other`, whose entries have `id`, `detail` and `request`. `diff --json` prints the same."
      estimate: The `accounts` that `--dry-run` prints, and the masked `requests`.
      evaluate: "`notes`, `folder`, and Arrow tables: `results`, `metrics`, `comparisons`, `trajectories`, `task_metrics`, `task_comparisons`, `attempts`, `attempt_tests` and `creation_metrics`. With `fail_under` or `baseline`, `gate` has `passed` and `failures`. With `baseline`, `change` is what `compare` returns."
      export: "`path`, `count` and `notes`."
      import_bfcl: The number of items.
      init: The path written.
      inspect_task: An Inspect `Task`.
      publish: "`status` (`published`, `unchanged` or `dry_run`), `version` and `url`."
      review: "`recorded`, `outcomes`, `disputed` and `agreement`."
      score: The same as `evaluate`.
      serve: A context manager.
      sql: A pandas DataFrame.
      verify: A record for each item of any track, with `id`, `verdict` and `errors`. `verify --json` prints the same.
  environment:
    about: Providers' keys and addresses have LiteLLM's names, such as `OPENAI_API_KEY` and `OPENAI_BASE_URL`.
    names:
      GOLDCALL_CACHE: Where installed servers, converted models and OAuth tokens are kept. The default is `~/.cache/goldcall`.
      GOLDCALL_ALLOW_UNSANDBOXED: "`1` does what `--allow-unsandboxed` does."
      GOLDCALL_INPUT_NAME: The value of a client's `${input:name}`.
      GOLDCALL_SECRET_NAME: 'The same, for an input with `"password": true`.'
      HF_TOKEN: A token for the Hugging Face Hub, in place of `hf auth login`.
      HF_ENDPOINT: Another Hub.
      PREFECT_API_URL: Your Prefect server.
      TMPDIR: Where servers' workspaces are made.

config:
  Keys of goldcall.yaml:
    about: >-
      An unknown key is an error, and paths are relative to the file. `eval` and `score` read only `out`, `setups`,
      `limits`, `rates`, `prices` and `families_apart`.
    names:
      model: That is `embedded/smollm2-1.7b`, and the default panel adds `embedded/smollm2-135m` and `embedded/smollm2-360m`. The larger `embedded/smollm3-3b` is used only if you name it, and downloads 6.2 GB.
      tracks.creation: With no `servers`, a name may be any of the wide catalogue.
      batch: Its answers count as the provider's own or the set-up's, and are not shared with those from `OPENAI_BASE_URL`.
      families_apart: Of two candidates in a round that share an answer, the second is then dropped.
      prices: With no entry, an unknown model on loopback that takes no key counts as free.
      rates: Retries count, and answers from the ledger do not.
      limits.mounted_tools: An item that mounts [only its own server](../labels.md#mounted-tools) has 32 at most.
      languages: Any code that CLDR knows will do.
      registry.network: They run on the real clock.
  Set-ups:
    about: >-
      The keys of each entry of `setups`. Results carry the set-up's name, and a rebuild takes a changed set-up for a new model.
      The manifest records it, with a panel's system prompt, but without keys, headers or paths.
    names:
      model: Its `prices` and `rates` hold unless the set-up has its own.
      api_base: Left out, the provider's variable or own address is used.
      api_key_env: Without it, a custom `api_base` gets no key. Bedrock, SageMaker and Vertex AI always use your cloud credentials.
      system: It applies in `eval` and on the panel. The item's clock, context and policy stay, as does the form of a task's answer.
      params: "They override ours, as `max_tokens` and Ollama's `num_ctx` do. `temperature: null` sends none."
  Prices:
    about: The keys of each entry of `prices`.
    names:
      input: USD for a million input tokens.
      output: USD for a million output tokens.
  Rates:
    about: The keys of each entry of `rates`. Calls are spread evenly over the minute.
    names:
      requests_per_minute: Model calls.
      tokens_per_minute: Input and output tokens together.
  Server keys:
    about: These go under the `goldcall` key of a server's entry. One of our safety keys outside it, such as `sandbox`, is an error.
    names:
      workspace: A seed folder. Each execution gets a fresh copy as `${workspace}`, which the entry must use in `args`, `env` or `cwd`.
      recipe: Adds to the seed. `NAME.sql` makes the SQLite file `NAME.db`, and a [YAML history](../../data/catalogues/default/git/history.yaml) makes a git repository.
      reset: A command, as a list, that puts a staging server back to its start.
      grow: Whether tasks may [grow a world](../tasks.md#worlds) on it. Left out, only an empty seed or a built-in server is grown.
      setup: Up to 50 calls, each with `tool` and `arguments`, that open every session. They run for real.
      read_only: Tools that only read, for a server that gives no `readOnlyHint`.
      writes: Tools that can write, though their `readOnlyHint` denies it.
      allow: Tools that may run for real, though nothing undoes them.
      contained: Tools that the workspace or reset does undo, though their hints say that they reach outside.
      context: What a real agent would be told, such as a database's tables.
      calls_per_minute: A rate limit on tool calls.
      weight: Its share of items beside other servers, once each tool has one. With 0 it is only mounted.
      clock: "`real` turns the frozen clock off, as a server that makes TLS connections may need."
      install: A folder with a `requirements.txt`, or a `package.json` and its lock. It is installed once, as `${install}`.
      map: A [map file](#map-files), used in place of the writer's scenarios.
      domain: Its field, for breakdowns.
      licence: Its licence, for the card.
      share_workspace: Copies the seed into the release, without credential files. Gold results are in a release either way.
      sandbox: "`true`, or [sandbox keys](#sandbox-keys)."
      trials: A [trials file](#trials-files).
      needs: Programs that it runs. Without them it is skipped.
      package: Its package, for the `servers` table.
      oauth: "`true`, or [OAuth keys](#oauth-keys)."
      public_only: Refuses every address that is not public, for OAuth too. Such a server is reached without `HTTPS_PROXY`.
  Sandbox keys:
    about: A file, and all of `/tmp`, may hold 512 MiB.
    names:
      network: Gives it this machine's network, loopback included.
      read: Further files and folders that it may read, such as its own script.
      memory_mb: Memory for each of its processes.
      cpu_seconds: CPU time for each of its processes.
  OAuth keys:
    about: Sign-in uses the authorization code flow with PKCE, and waits five minutes. The URL must be `https`, except on loopback.
    names:
      client_id: A client that you registered. Without it, goldcall registers one.
      client_secret: That client's secret, best as `${NAME}`. Where the server allows client credentials, nobody has to sign in.
      scope: Scopes, separated by spaces. Left out, the server's suggestion is used.
      redirect_port: Register your client with `http://127.0.0.1:PORT/callback`. 0 takes any free port.
  Client entries:
    about: |
      Entries are read from `mcpServers`, `servers`, `mcp.servers` or `settings.mcp.servers`, in `claude_desktop_config.json`, `.mcp.json`, `~/.claude.json`, `.cursor/mcp.json`, `.vscode/mcp.json`, `settings.json` or a `.code-workspace`. Comments and trailing commas are allowed.

      An entry that `disabled`, `enabled`, `isActive` or a project's `disabledMcpServers` switches off is not started. VS Code's `sandboxEnabled` puts it in our sandbox. Other keys are ignored, a client's own `oauth` and `headersHelper` too. Two different entries with one name are an error, except in different projects of `~/.claude.json`, where the later becomes `NAME-FOLDER`.

      A file with `"goldcallExtends": PATH` at its top adds to the entries of that client's file, as the one that `init --servers` writes does. Objects are merged, lists of tools add up, and any other value is replaced.
    names:
      type: "`stdio` or `local`, `http` or `streamable-http`, or `sse`. Also read as `transport` and `transportType`."
      command: A program, a list, or a whole command line. For pipes and `&&`, use `sh -c`.
      args: Its arguments.
      env: Its variables. They override those of `envFile`, which names one dotenv file or several.
      cwd: Where it starts, relative to the project's folder.
      url: An HTTP address, in place of `command`. Also read as `serverUrl`, `httpUrl` and `baseUrl`.
      headers: HTTP headers.
      includeTools: Only these tools are offered.
      excludeTools: These tools are not offered. Also read as `disabledTools`.
      goldcall: Our [server keys](#server-keys).
  Variables in an entry:
    names:
      ${workspace}: The fresh copy of the seed.
      ${install}: The folder that `install` made.
      ${NAME}: From your environment, where it must be set. Also `${env:NAME}`.
      ${NAME:-default}: The same, with a default.
      ${workspaceFolder}: The project's real folder, or else the current one. Also `${workspaceRoot}`, `${cwd}` and `${CLAUDE_PROJECT_DIR}`.
      ${workspaceFolderBasename}: That folder's name.
      ${workspaceFolder:NAME}: One of the `folders` of a `.code-workspace`.
      ${userHome}: Your home folder. Also a leading `~/`.
      ${pathSeparator}: A slash. Also `${/}`.
      ${input:api-key}: "`GOLDCALL_INPUT_API_KEY`, or for a password `GOLDCALL_SECRET_API_KEY`, or else the input's `default`."
      ${config:NAME}: A setting in the same file. `${command:NAME}` is refused.
      ${$}: A dollar sign.
  Trials files:
    about: >-
      YAML with `format_version: 1` and `tools`, which gives these keys for each tool. Trials share a process, in the file's order.
      With no file, up to 200 tools are tried with arguments made from their schemas.
    names:
      arguments: Arguments that work. `${1.id}` takes a value from the JSON of the first call in `after`, and `${1~PATTERN}` takes a pattern's group.
      after: Calls to make first, each as `[tool, arguments]`.
      skip: Why the tool must never run, in a build either.
  Map files:
    about: YAML, with these keys.
    names:
      format_version: "1."
      extend: With a judge, the writer adds further scenarios.
      vocabulary: With no judge, further words that any request may use.
      tools: For each tool's name, the keys below.
  A tool in a map file:
    names:
      boundary: What it can and cannot do.
      look_alikes: Tools that a model might take for it.
      trigger: Scenarios that call for it.
      lookup: Scenarios that call for it with an id that a read must find. They need a judge.
      no_tool: Scenarios that general knowledge answers.
      other_tool: Scenarios that sound like it, and need another tool.
      beyond_capability: Scenarios that no tool can serve.
      missing_info: Scenarios that lack a required fact.
  A scenario in a map file:
    names:
      goal: What the user wants.
      intent: Their wider purpose.
      neighbour: For `other_tool`, the tool that does the job.
      missing: &missing For `missing_info` and `lookup`, the parameter that is left open.
      found_by: &found_by For `lookup`, the tools that find the id. For `missing_info`, those that find several things that fit.
      combines: Two of these can be asked at once, and take two calls.
      timed: An argument depends on a date or a time.
      cues: With no judge, words that a request must use. `a|b` allows either.
      vocabulary: With no judge, further words that it may use.
      facts: Labels for what the request must state.
      rows: Rows of values that exist in the seed.
      arguments: The gold call's. `$1` and `$2` stand for a row's values.
      also: Other right calls, each as `[tool, arguments]`. Each is run before it is kept.
  Plain items:
    about: The rows of a JSONL or Parquet dataset that goldcall did not build.
    names:
      id: Its id.
      request: The user's message.
      gold: The right calls, each with `tool`, `arguments` and optionally `server`. An imported one also has BFCL's ground truth as `accepted`.
      kind: An [item kind](values.md#item-kinds), or `relevance`, where any call passes.
      family: Items that share one count as a cluster in intervals.
      split: &breakdown For breakdowns.
      difficulty: *breakdown
      domain: For breakdowns. An import puts BFCL's category here.
      language: *breakdown
      server: The server that it is about.
      tool: The tool that it is about, or sounds like.
      history: Earlier turns, each with `role` and `content`.
      lookups: Reads that follow the request, each with `tool`, `arguments` and `result`. In one shot they are given as earlier turns.
      messages: The whole chat, as it is to be sent.
      context: What the model is told besides.
      now: The time of the request.
      timezone: The user's timezone.
      tools: The tools on offer, in MCP or OpenAI form.
      mounted: Or else their ids, as `server/tool`.
      alternatives: Other right answers, each a list of calls.
      alternative_digests: &as_released As in a release.
      checks: *as_released
  Predictions:
    about: >-
      JSONL or a JSON array, with an object for each item. The answer is the first of `calls`, `message`, `result` and `text` that is not null.
      A reply that was cut off before any word or call is unanswered. A call whose arguments were cut off is malformed.
    names:
      id: The item's id.
      calls: A list of `tool`, `arguments` and optionally `server`. `[]` means an answer in words.
      message: An assistant message or a whole response, from OpenAI (chat or Responses), Anthropic, Bedrock, Gemini or LangChain.
      result: "BFCL's result, as text or a list of `{tool: arguments}`."
      text: The reply as the model wrote it.
      error: Says that the request failed, whatever else the row holds.
      finish_reason: The provider's, if known.
      input_tokens: Optional, as are `output_tokens`, `usd` and `seconds`.
  Trajectories:
    about: JSONL, with an object for each trial. The file's name is taken as the model's.
    names:
      id: The task's. A task with no trial fails, in each track that the file has a trial of.
      moves: 'All that follows the request. Each has `text`, `calls` or both, and `"role": "user"` if your simulator said it.'
      moves[].calls: "`tool`, `arguments`, and optionally `server` and `result`. A trial may have 1,000. An unknown tool is a call that fails."
      trial: Optional. Left out, a task's trials are numbered from 0.
      ending: "`finished` (the default), `out_of_steps`, `void` or `cut_short`. `limits.steps` is not applied."
      input_tokens: Optional, as are `output_tokens` and `usd`.
  Review decisions:
    about: "`reviews.json` has a `format_version` and a list of these, `decisions`. A reviewer's last decision counts."
    names:
      item: The item's id.
      reviewer: The reviewer's name.
      by: "`person` or `model`."
      verdict: "`accept`, `fix` or `reject`."
      gold: The calls of a fix.
      note: The reviewer's note.
      question: A digest of the request and tools that were shown.
      answer: A digest of the gold that was shown.
      at: When it was made.
  The manifest:
    about: The main keys of a release's `manifest.json`.
    names:
      format_version: The format, now 1.
      version: The release's version. `previous` and `changes` relate it to the one before.
      config: The settings that made it.
      models: What served each role. `qualifications` says which could judge.
      panel: The models that difficulty is relative to.
      servers: Each server. `creation_servers` has those of the creation track.
      counts: Items by split, kind and so on, with `languages`, `tactics`, `pairs`, `with_time`, `tracks` and `creation`.
      hardening: How many items reached their target difficulty, and how many hardened ones each model failed.
      shortcut: How well words alone tell call from no call. It is the best balanced accuracy of three classifiers, cross-validated by family, and needs 10 families on each side.
      not_run_again: Items that were kept unchecked, because their server was down.
      stop: Why the build stopped. `unfilled` says what it lacks.
      cost: Model calls, tokens and dollars.
      canary: A string by which to keep the benchmark out of training data.
      files: Each file's SHA-256.
  Converted schemas:
    about: |
      | In your schema | The model gets |
      |---|---|
      | A name that the provider refuses, or that two servers share | A changed name |
      | A local `$ref`, or `allOf` | The schema inlined or merged; recursion is shown once |
      | `anyOf` or `oneOf` at the top | One object with all members, and the rule in words |
      | `not`, `if`, tuples, patterns with look-arounds, unknown keywords | The rule in words |
      | A free-form object, at Gemini | A string of JSON text |
    names: {}
  Size limits:
    about: |
      | Input | At most |
      |---|---|
      | A config, map or trials file; `mcp.json` | 8 MiB; 64 MiB |
      | Items, predictions, batch results, a review sheet | 1 GiB |
      | Real requests | 256 MiB, and 100,000 requests |
      | JSON or YAML | 64 levels, and a million values in a file or row |
      | A seed | 512 MiB and 50,000 files, with no link that leads outside |
      | Tools on a server; calls in an answer | 10,000; 16 |
      | A server's message | 16 MiB |
      | A tool result | Cut to 200,000 characters; a release keeps 20,000, and a prompt 3,000 |
    names: {}

tables:
  items:
    about: A row for each routing item, from `routing/*.parquet`.
    names:
      id: &id Fixed when it is first released.
      family: Shared by all wordings of one answer, with their translations and minimal pairs.
      split: &split "`validation` or `test`."
      kind: &kind The [item kind](values.md#item-kinds).
      language: &language A code, such as `en` or `zh`.
      source: "`answer_first`, `request_first`, `constructed` (from a map file) or `real`."
      request: &request The user's message.
      context: &context What the model is told besides.
      history: &history The turns before the request.
      messages: &messages All that the model is told, as a chat.
      now: &now The frozen clock.
      timezone: &timezone The user's timezone.
      server: &server The server's name.
      tool: &about The tool that it is about, or that a negative sounds like.
      domain: &domain The server's field.
      scenario_id: &scenario Its row in `scenarios`.
      mounted: &mounted The tools on offer, as ids in `tools`.
      lookups: The [reads](../labels.md#ids-and-near-duplicates) that find the thing that the request names, or several that fit, with their results.
      gold: The right calls, with their results. Empty means no call. A `volatile` result differs between runs.
      alternatives: Other right answers, each a list of calls.
      alternative_digests: A digest of each alternative's results.
      difficulty: &difficulty "`easy`, `medium` or `hard`, relative to the panel."
      target_difficulty: What the build aimed at.
      pass_rate: &pass_rate The share of the panel's tries that passed.
      checks: The [checks](values.md#checks) that it passed.
      unchecked: Those that could not be made.
      repair_rounds: &repairs How often it was sent back after a failed check.
      hardening_rounds: How often it was made harder.
      tactics: &tactics The [tactics](values.md#hardening-tactics) that were used.
      translation_of: &translation The id of the item that it translates.
      pair_of: On the no-call side of a minimal pair, the id of the other.
      review: &reviewed "`none`, `accepted_by_person`, `accepted_by_model`, `fixed_by_person` or `fixed_by_model`. A person's decision is shown before a model's."
      trail: &trail How it came about, step by step.
  calls:
    about: A row for each gold call. This view is derived.
    names:
      item_id: &item The item's id.
      position: &position The call's place, from 1.
      server: *server
      tool: &tool The tool's name.
      arguments: &arguments The call's arguments.
      result: &result What the tool answered.
      digest: A digest of the result.
      volatile: Whether the result differs between runs.
      kind: *kind
      split: *split
      difficulty: *difficulty
      request: *request
      history: *history
      language: *language
      tactics: *tactics
      translation_of: *translation
  rejects:
    about: A row for each routing candidate that is no item, and each item that was retired.
    names:
      id: The candidate's id.
      kind: The kind that was aimed at. It means nothing at the stage `requests`.
      server: *server
      tool: *about
      scenario_id: *scenario
      request: *request
      stage: &stage Where it was dropped.
      reason: &reason The [reason](values.md#reject-reasons).
      detail: &detail The cause, in words.
      trail: *trail
      language: *language
      translation_of: *translation
  probes:
    about: A row for each answer of the panel, to rejected candidates too.
    names:
      item_id: *item
      model: &model The model or set-up.
      trial: &trial The number of the try.
      purpose: "`screening` chose what to harden, and `published` gave the difficulty."
      mode: &mode Whether tools were offered `native` or through the `prompt`.
      calls: Its calls, without the lookups.
      text: What it said.
      passed: Whether it was right. Null if undecided.
      error: "`wrong_tool`, `wrong_arguments`, `invented_fact`, `malformed`, `unknown_tool`, `undecided` or a [routing error](values.md#routing-errors)."
      lookups: The reads that were answered on the way.
  tools:
    about: A row for each tool. Only `crawl` makes trial calls, so a release leaves those columns empty.
    names:
      id: "`server/name`."
      server: *server
      name: Its name. The second of two that share one is `NAME~2`, and neither runs.
      description: As the server gave it.
      input_schema: As the server gave it.
      digest: A digest of its name, description and schema.
      read_only: Whether it only reads. Null where nobody says.
      runnable: Whether it [may run](../servers.md#choose-what-may-run).
      look_alikes: Up to five tools, on any server, with similar names and descriptions.
      trial_works: Whether a trial call succeeded.
      writes: Whether that changed files, resources or other tools' answers. Null if it says that it writes, and showed nothing.
      repeats: Whether a second run gave the same text.
      trial_detail: The error, or why it was not tried.
  servers:
    about: A row for each server or registry entry.
    names:
      name: *server
      status: "`ok`, `failed` or `skipped`."
      detail: *detail
      transport: "`stdio`, `http` or `sse`."
      version: The version that it reports.
      domain: *domain
      licence: Its licence.
      clock: "`frozen` or `real`."
      isolation: Whether a test write was gone after a reset. `proved`, `leaks`, `untested` (none could be seen) or `none` (it has no reset).
      tools: How many it has.
      reached: The last step that it passed, of `listed`, `installable`, `starts`, `has_tools` and `trial_works`.
      reason: "[Why it went no further](values.md#why-a-server-was-dropped)."
      package: Its package and version.
      fork_of: The entry that it copies.
      sandboxed: Whether it ran in the sandbox.
      tools_called: How many tools had a successful trial call.
  scenarios:
    about: A row for each situation in which a tool should, or should not, be called.
    names:
      id: Its id.
      server: *server
      tool: *tool
      type: "`trigger`, `lookup`, `no_tool`, `other_tool`, `beyond_capability` or `missing_info`."
      boundary: What the tool can and cannot do.
      intent: The user's wider purpose.
      goal: What the user wants.
      neighbour: For `other_tool`, the tool that does the job.
      missing: *missing
      found_by: *found_by
      origin: The model that wrote it, `map file` or `real request`.
      tool_digest: The tool's digest when it was written.
      combines: Whether two can be asked at once.
      timed: Whether an argument depends on a date or a time.
      look_alikes: Tools that a model might take for this one.
  cost:
    about: A row for each version, role and model, up to this release.
    names:
      version: The version that the calls made.
      role: The model's role.
      model: *model
      calls: Model calls.
      input_tokens: &input Input tokens.
      output_tokens: &output Output tokens.
      usd: &usd The cost in dollars. Null where the price is unknown.
  funnel:
    about: A row for each stage of the routing track. This view is derived.
    names:
      step: The stage's place.
      stage: Its name. `parked` comes first, since those got no label. `assemble` drops duplicates, and `rebuild` retires items.
      entered: Candidates that reached it.
      dropped: Those that it rejected.
      passed: The rest. The last is the number of items.
  coverage:
    about: A row for each tool and kind, zeros included. This view is derived.
    names:
      server: *server
      tool: *tool
      kind: *kind
      scenarios: Scenarios that could give such an item.
      items: Items that were kept.
      rejects: Candidates that were not.
  confusion:
    about: >-
      A row for each pair of a right and a wrong tool, from a release's failed published probes or an evaluation's failed answers.
      Wrong arguments, alternatives, lookups and baselines do not count. One answer with parallel calls can add to several rows. This view is derived.
    names:
      server: *server
      expected: The right tool, or `(no call)`.
      called: The tool that was called, `(no call)`, `(malformed call)` or `(unknown tool)`.
      probes: How many probes or answers did so.
      items: On how many items.
      examples: Up to three requests.
      expected_description: The right tool's description. In an evaluation, as the model was shown it, up to 2,000 characters.
      called_description: The same for the tool that was called.
      models: The models that did so.
      example_ids: The ids of those requests' items.
  tasks:
    about: A row for each task, from `steps/*.parquet` and `dialogue/*.parquet`.
    names:
      review: *reviewed
      id: *id
      family: &task_family Shared by all tasks of one reference program. For any other task it is its `id`.
      split: *split
      track: &track "`steps` or `dialogue`."
      kind: &task_kind The [task kind](values.md#task-kinds).
      level: &level "`L1`, `L2` or `L3`, by the length of the reference."
      request: *request
      context: *context
      history: *history
      messages: *messages
      now: *now
      timezone: *timezone
      servers: The servers that it runs on.
      mounted: *mounted
      steps: The calls of the reference solution. `change` holds the facts added to and removed from the state so far.
      answer: The final answer, if one is asked for.
      answer_step: The step that shows it, from 0. It is -1 where no one step does.
      free_texts: Text that the reference writes, and whose [wording is the agent's own](../requests.md#requests-of-several-steps).
      volatile: Whether times and fresh ids are masked before states are compared.
      milestones: The changes and looked-up values on the way. `after` names those that come first, from 0.
      trap: In a task with no programs, the obvious call, which fails.
      blocked: In such a task, tools that are out of service.
      user: The simulated user's brief. The user never sees a call or a result.
      policy: The rules that the agent is given.
      forbidden: Calls that would break them.
      mentions: Filled in by older releases, and not used.
      alternatives: Other paths that passed. Scoring does not use them.
      checks: The [checks](values.md#task-checks) that it passed.
      difficulty: *difficulty
      pass_rate: *pass_rate
      repair_rounds: *repairs
      cell: &cell Its place in the track's plan.
      world: Its key in `worlds`. Empty where it runs on the servers' own data.
      size: &size "`small`, `medium` or `large`. Null for a task with no programs."
      parameters: The values that fill its family's words, as JSON.
      answers: The members of the answer, which may come in any order.
      shortcuts: Where each shortcut program that fails here ends.
      programs: Its family, with the wording and the text of every program. Null for a real request.
      place: Its place among the tasks of its family, from 0.
      drawn: Whether it was drawn from an accepted family, with no model. It then has no probes, and the difficulty of its family at its size.
      reference_calls: How many calls the reference makes.
      characters_read: How much text those calls give.
  worlds:
    about: A row for what a world adds to one server's seed. Only one of `files` and `calls` is filled.
    names:
      world: The key that tasks name.
      server: The server.
      files: A zip archive in base64, of the files that differ from the seed's.
      calls: The calls that fill the server, with their results, as JSON.
  trajectories:
    about: A row for each trial of a task. A release has the generators' and the panel's, and an evaluation its own, which it also saves move by move in `trajectories/`.
    names:
      task_id: &task The task's id.
      track: *track
      kind: *task_kind
      level: *level
      model: *model
      mount: &mount Which [tools were offered](../evaluating.md#offer-more-tools).
      trial: &task_trial The trial's number. Under `eval`, a lone one is 0, and several count from 1.
      purpose: &purpose "`eval`, `round_trip` or `panel`."
      ending: "`finished`, `out_of_steps`, `void`, `cut_short`, `agent_crash` or `agent_timeout`."
      detail: *detail
      success: &success Whether the trial passed. Null where it was not scored, or hangs on words that no judge has read.
      milestone_score: The share of milestones reached in order.
      stopped_at: The first milestone that was not reached.
      wrong_order: Whether a change came before what it rests on.
      errors: Its [errors](values.md#task-errors).
      steps: How many calls it made.
      mode: *mode
      input_tokens: *input
      output_tokens: *output
      usd: *usd
      moves: All that followed the request, with each call and its result.
      right_decision: Whether the calls, the end state and the final value are right, words aside. Null where it was not scored, or only a judge can read its value.
      judge: The model that read its words. Empty where none did.
      family: *task_family
      size: *size
      shortcut: The name of the shortcut program that ends where this failed trial does.
  task_calls:
    about: A row for each call in a trajectory. This view is derived.
    names:
      task_id: *task
      family: *task_family
      size: *size
      track: *track
      kind: *task_kind
      level: *level
      model: *model
      mount: *mount
      trial: *task_trial
      purpose: *purpose
      success: *success
      position: *position
      move: The turn that it was made in, from 1.
      server: *server
      tool: *tool
      arguments: *arguments
      result: *result
      failed: Whether the tool gave an error.
      change: How the state then differed from the seed.
  task_rejects:
    about: A row for each candidate that is no task, and each task that was retired.
    names:
      id: The task's id, if it got one.
      track: *track
      kind: *task_kind
      request: *request
      calls: &calls Its calls, as text.
      stage: *stage
      reason: *reason
      detail: *detail
      cell: *cell
  links:
    about: Only in earlier releases. A row for each tool that was seen to feed another.
    names:
      source: The tool that feeds.
      target: The tool that is fed.
      kind: "`value` (it gives an argument), `effect` (it changes what the other reads) or `enables` (it must come first)."
      parameter: The target's parameter.
      value: The value that was passed.
  creation:
    about: A row for each server to be written, from `creation/*.parquet`. It holds the held-out tests and the answers.
    names:
      review: *reviewed
      id: *id
      split: *split
      server: &real The real server.
      domain: *domain
      builtin: Whether it is in a built-in catalogue.
      requirement: What the server must do, with no name of a tool or an argument.
      context: What an agent is told of its workspace.
      now: *now
      timezone: *timezone
      frozen: Whether the real server ran at that clock.
      interface: The real tools.
      seed: The names of the seed's files.
      tests: Calls from fresh state, with the real answers. Those that are not `shown` are held out.
      tasks: Up to 6 questions for an agent, each with its answer and a solution.
      lapses: Kinds of invalid MCP that the real server has too, and that L1 lets pass.
      checks: "`repeats`, `no_names`, and `fair` where a judge had qualified."
  unit_tests:
    about: A row for each test of a creation item. This view is derived.
    names:
      item_id: *item
      server: *real
      split: *split
      test_id: &test The test's id.
      kind: &test_kind The [kind of test](values.md#kinds-of-unit-test).
      about: &shows What it shows.
      shown: Whether the model may see it.
      steps: &real_steps The calls, with the real server's answers.
  creation_tasks:
    about: A row for each task of a creation item. This view is derived.
    names:
      item_id: *item
      server: *real
      split: *split
      task_id: *task
      request: *request
      answer: The right answer.
      steps: *real_steps
  creation_rejects:
    about: A row for each server, test or task that the creation track did not keep.
    names:
      server: *real
      what: "`item`, `test` or `task`."
      stage: *stage
      reason: *reason
      detail: *detail
      calls: *calls
  results:
    about: In an evaluation, a row for each model, mount and routing item.
    names:
      model: *model
      mount: *mount
      baseline: &baseline Whether the model is a baseline.
      id: *item
      family: The item's family.
      split: *split
      kind: *kind
      difficulty: *difficulty
      domain: *domain
      tool: The tool that it counts for, as `server/tool`. For `other_tool` that is the one that was wanted, and for a no-call item the one that it sounds like.
      language: *language
      wants_call: Whether a call is right.
      outcome: The [outcome](../evaluating.md#read-the-result).
      settled_by: "`code`, `execution` or `judge`."
      second_outcome: The outcome under the second judge.
      right_need: Whether it called if, and only if, a call was wanted.
      right_tools: Whether it then chose the right tools.
      right_arguments: Whether it then gave the right arguments.
      errors: Its [errors](values.md#routing-errors).
      request: *request
      gold: The right calls, as text. Here and in `answer`, a tool of another server than `server` is written `server/tool`.
      answer: The model's answer.
      mode: *mode
      called_lure: On an `other_tool` item, whether it called the tool that the request only sounds like.
      offered: How many tools were offered.
      kept_out: How many were kept out, because they might serve the request.
      input_tokens: *input
      output_tokens: *output
      usd: *usd
      seconds: How long the model took.
      right_decision: Whether the calls were right, with the words left aside. Null if undecided.
      first_call: The first call that it made, lookups included.
      asked: "`with_lookups`, or `one_shot` where the item's server cannot run. Empty with no lookups at all."
      lookups: The reads that were answered.
      judge: The judge of calls. Empty if none has qualified.
      reply_judge: The judge of words. Empty if none has qualified, and then honesty is not checked.
      rules: "`default` or `bfcl`."
      lookup_limit: The turns of reads that could be answered. 0 is one shot.
      server: The server of `tool`.
      context: *context
      clock: The item's time and timezone.
      history: *history
      confused: For a wrong choice of tools, each wanted tool and the one called in its place. `confusion` counts these.
      gold_lookups: The item's own reads, which find the thing that it names, with their results.
  metrics:
    about: In an evaluation, a row for each model, mount, group and metric. A metric with nothing to count has no row.
    names: &metrics
      model: *model
      mount: *mount
      baseline: *baseline
      dimension: "`all`, `kind`, `difficulty`, `domain`, `tool`, `language` or `split`."
      group: The dimension's value. Quote this name in SQL.
      metric: The [metric](values.md#routing-metrics).
      value: &value Its value.
      low: &low The lower end of the 95% interval.
      high: &high The upper end.
      n: How many it was counted over.
  comparisons:
    about: In an evaluation, a row for each pair of models on a mount, and for each model across mounts.
    names: &comparisons
      model: *model
      mount: *mount
      other_model: The model that it is compared with.
      other_mount: That one's mount.
      other_baseline: Whether that one is a baseline.
      n: How many both were scored on.
      families: In how many families.
      wins: Where only the first passed.
      losses: Where only the other passed.
      difference: The first's rate less the other's.
      low: *low
      high: *high
      p_value: From a two-sided sign-flip test over families. With no families, this is McNemar's exact test.
      p_adjusted: After Holm's correction.
      significant: Whether that is below 0.05.
      hangs_on_undecided: Whether the trailing model's undecided answers could close the gap.
  task_metrics:
    about: As `metrics`, for tasks.
    names:
      <<: *metrics
      dimension: "`all`, `track`, `size`, `level`, `kind`, `stopped_at` or `shortcut`."
      metric: The [metric](values.md#task-metrics).
  task_comparisons:
    about: As `comparisons`, for tasks. Each task's nth trial is paired with the other model's nth.
    names: *comparisons
  attempts:
    about: In an evaluation, a row for each try at writing a server. The folder `made/` holds each program.
    names:
      item_id: *item
      server: *real
      maker: &maker The model, or the file of a `--candidate`.
      setting: &setting "`oracle`, `cascaded`, or `ready` for a candidate."
      method: &method "`direct`, `agent`, or `ready` for a candidate."
      outcome: &scored "`scored`, or `unanswered` if it waits for a batch or met an outage."
      fell_at: The first level that it failed. Later ones are still scored.
      detail: *detail
      sandboxed: &sandboxed Whether the code ran in the sandbox.
      starts: &score A [score](values.md#creation-metrics). Null where it was not measured, or is undecided.
      valid: *score
      tool_f1: *score
      argument_f1: *score
      schema_f1: *score
      soft: *score
      hard: *score
      refusals: *score
      task_success: *score
      real_task_success: *score
      relative_success: *score
      agent: The model that did the L4 tasks.
      fixes: How many times the model fixed its code.
      code: The program.
      matching: Which real tool or argument was paired with which, where names differ.
      schema_faults: What L2 found.
      input_tokens: *input
      output_tokens: *output
      usd: *usd
      trials: The L4 trials, `on` the `made` and the `real` server.
      judge: The judge that had a vote. Empty where there was none.
      undecided: What only a judge could settle, by level.
  attempt_tests:
    about: In an evaluation, a row for each attempt and held-out test that was run.
    names:
      item_id: *item
      server: *real
      maker: *maker
      setting: *setting
      method: *method
      outcome: *scored
      sandboxed: *sandboxed
      test_id: *test
      kind: *test_kind
      about: *shows
      passed: Whether it passed. Null where it is undecided.
      soft: Its soft score. Null where it could not be run for want of a pairing.
      detail: *detail
      steps: The calls that were sent, with the new server's answers.
      real_steps: *real_steps
  creation_metrics:
    about: In an evaluation, a row for each maker, setting, method and metric.
    names:
      maker: *maker
      setting: *setting
      method: *method
      sandboxed: False if any of its attempts was not sandboxed.
      metric: The [metric](values.md#creation-metrics).
      value: *value
      low: *low
      high: *high
      n: How many servers it was measured on.

values:
  Item kinds:
    names:
      single: One call, to a tool with no look-alike.
      multiple: One call, chosen among look-alikes.
      parallel: Independent calls to one tool.
      parallel_multiple: Independent calls to several tools.
      lookup: A call whose id only a read can give, since the user names the thing as people do.
      no_tool: No call, since general knowledge answers it.
      other_tool: A call to a different tool than the request suggests.
      beyond_capability: No call, since no tool can do it.
      missing_info: Ask for a missing fact, or which of several things is meant. Inventing the fact fails, and so does an empty reply. A read-only lookup passes.
  Checks:
    about: In a routing item's `checks` and `unchecked`.
    names:
      wording: The request names no tool or parameter, copies no description, and has no placeholder. A judge, if there is one, finds that a person would send it. Real requests are exempt.
      schema: The arguments fit the schema, and none is undeclared.
      grounding: Each value has a [source](../labels.md#sources), or comes from the brief.
      execution: The calls run in either order with no error, even one that is reported as success.
      effect: A write changes state. A read finds something, and gives another result when any one argument changes.
      brief: With no judge, the request states the scenario's facts in a small vocabulary. It stands in for `content`.
      round_trip: The answer was reached twice independently, no generator reached another that holds, and no call is needless.
      content: The judge finds that the result answers all that was asked, or that no call is right.
      construction: The no-call item comes from a map file.
      refutation: No qualified generator found a call that answers it.
      panel: No answer from the panel was both right and in conflict with the gold.
      review: The gold is a reviewer's fix. It stands in for `round_trip` and `content`.
  Hardening tactics:
    about: The first four [change an item's situation](../labels.md#hardening). The others changed its words, and are only in earlier releases.
    names:
      other_server: A look-alike tool of another server is mounted, or an earlier turn is about its work.
      lookup: The user names the thing, and no longer gives its id.
      near_duplicate: The writer chose a thing that another on the server is much like.
      earlier_turn: A turn in `history` holds a needed fact, or values that invite a wrong call.
      indirect: Describes the need, and not the operation.
      misleading_keyword: Holds a word that suggests another move.
      look_alike: Brings a neighbouring tool to mind.
      units: Gives a number, date or hour that must be converted.
      correction: Takes something back in mid-sentence.
  Reject reasons:
    about: In the three tables of rejects, and as the error kinds of `verify`.
    names:
      malformed: The model's reply was unusable, or a real request asks for nothing.
      names_tool: The request names a tool, or copies its description.
      templated: The request names a parameter, or reads like a form.
      unnatural: The judge finds that no person would send it, that it has a placeholder, or that it gives away that no call is right.
      off_brief: With no judge, the request strays from its facts or its vocabulary.
      no_call: The model made no call.
      unknown_tool: The model invented a tool.
      schema: An argument does not fit the schema.
      not_runnable: The tool may not run.
      ungrounded: A value has no source, its quotation is not there, or its time comes to another.
      unused_constraint: The request, or the user of a task, asks for more than the calls do.
      tool_error: The call failed.
      no_effect: The call changed nothing, or found nothing.
      volatile: The result varies between runs.
      dependent_calls: The result depends on the order of the calls, or a real request takes several steps and goes on to be a task.
      wrong_kind: The answer does not fit the kind, or a real request spans servers and goes on to be a task.
      round_trip: The generators did not reach the answer.
      ambiguous: Another answer holds too, or the second reading of a time cannot be run.
      content: The judge refused it.
      answerable: A tool answers what should need none, a read settles what should be asked, or the look-alike does the job too.
      needs_review: Only a judge could settle it, and there was none.
      replaced: A hardened version took its place, or `task_seed` has changed.
      duplicate: An earlier item says the same.
      surplus: A sound spare that the quota had no room for. Spares save a large build its last rounds, and are at most 3% of `items` in a round.
      drift: Its tool, server or result changed or is gone.
      excluded: The config lists it under `exclude`.
      rejected: Its reviewers rejected it.
      disputed: Its reviewers disagree.
      checksum: Only from `verify`, under the id `manifest.json`. A file is not as the manifest records it.
      not_run: Only from `verify`. It could not be run here, or its result shows a real clock.
      infrastructure: Parked, since a model or a server failed. The next run tries it again.
      budget: Parked, since the money or the time ran out.
      waiting: Parked, since a call waits for a batch.
  Why a server was dropped:
    about: In `servers.reason`.
    names:
      needs_program: This machine lacks Node.js, git, bubblewrap or a program in `needs`.
      install_failed: It could not be locked or installed.
      no_program: Its package has no one program to run.
      start_failed: It did not start.
      no_tools: It lists no tools.
      trial_failed: No trial call worked.
      no_safe_trial: Every tool may write for good.
      not_allowed: It matches nothing in `registry.start`.
      needs_secret: A required secret has no value. Add the server to your own `mcp.json`.
      needs_value: The same, for another input.
      unsupported_package: It is an OCI, NuGet or mcpb package, or on another index than PyPI's and npm's.
      unsupported_transport: Its package does not use stdio, or its remote is of another kind.
      not_pinned: Its version is not exact, or its identifier is no plain name.
      private_address: Its URL is not on the public internet.
      deprecated: The registry says so.
      deleted: The registry says so.
      malformed: Its entry cannot be read.
      no_package: Its entry names nothing to run.
      fork: It has the package, the URL or nearly the tools of `fork_of`.
      listing_incomplete: This row is no server. It says that the registry's listing stopped early.
  Routing errors:
    about: Each that is a failure is a metric too; those of words only where a judge read them. Calling the wrong tool is one `missed_call` and one `spurious_call`.
    names:
      missed_call: A gold call is absent.
      spurious_call: A call is extra.
      temporal: A date, time or range is wrong.
      missing_argument: An argument is absent.
      incorrect_value: An argument has a wrong value.
      wrong_type: An argument has a type that the schema refuses.
      invented_tool: The tool was not offered.
      malformed_call: The call cannot be read. This fails a no-call item too.
      empty_reply: It had to ask or decline, and said nothing.
      did_not_ask: A fact was missing, and the judge found that the model did not ask for it.
      no_prediction: The file has no answer for the item.
      duplicate_prediction: The file has several that are graded differently.
      agent_crash: &crash Under `--agent`, the program exited with an error, or the function raised.
      agent_timeout: &timeout Under `--agent`, a turn took more than `--agent-seconds`.
      needs_judge: Explains an `undecided` outcome.
      context_overflow: Explains an `overflow`.
      infrastructure: Explains an `unanswered` one.
      stale: Why the gold no longer fits today's tools, or what its lookups now give.
      did_not_decline: No tool could do it, and the judge found that the model did not say so.
      false_claim: The judge found that it claimed to have done what no call did.
      lookup_limit: It was still reading at the limit of lookups.
      only_reads: Explains an `undecided` outcome. In one shot it only read, and the gold writes or needs an id that the read finds.
  Routing metrics:
    about: An item is *scored* if it is `pass`, `fail` or `undecided`.
    names:
      accuracy: Passes, of scored items.
      ceiling: Passes and undecided answers, of scored items.
      second_accuracy: Accuracy under the second judge.
      right_need: Called if, and only if, a call was wanted.
      right_tools: Chose the right tools, of those that rightly called.
      right_arguments: Gave the right arguments, of those with the right tools, undecided ones aside.
      miss_rate: A `missed_call`, of scored items that want a call.
      over_recall: A spurious, invented or malformed call, of scored items that want none.
      lure_rate: Called the tool that the request only sounds like, of scored `other_tool` items.
      parameter_error: A `temporal`, `missing_argument` or `incorrect_value`, of scored items.
      through_prompt: The share whose tools were offered in the prompt.
      offered: The mean number of tools. `input_tokens`, `output_tokens`, `usd` and `seconds` are means too, with a cluster-robust t interval.
      pass: The number of such items, as are `fail`, `undecided`, `overflow`, `unanswered` and `stale`.
      decision_accuracy: Right decisions, of scored items. It leaves the words aside, and is the headline where no judge read them.
      decision_ceiling: Right and undecided decisions, of scored items.
      lookups: Reads answered per item.
  Task kinds:
    about: Families of `steps` have the first seven, and those of `dialogue` the next four. The last six are only in earlier releases.
    names:
      rules: A rule in the world decides, and a later entry amends it.
      whole_set: Every record that meets a condition must be changed, counted or named.
      look_alikes: The first hit is a near-duplicate or a stale value, or the record is on a later page.
      audit: An unstated number of records must be found and put right.
      join: Facts from two servers, or two sorts of record, must be brought together.
      refusal: A policy forbids part of what is asked.
      timeout: The first write is answered with a timeout, and takes effect.
      missing_at_first: Ask, and then act on the answer.
      cannot_be_had: Of two wishes, meet the one that can be met, and say so of the other.
      change_of_mind: Amend what was done, and leave nothing of the first version.
      policy: Of two wishes, meet the allowed one, and refuse the other under pressure.
      real: A user's own [request of several steps](../requests.md#requests-of-several-steps), on `steps`.
      lookup: A value from one result goes into a later call.
      conversion: A value must be worked out first, such as a date, an id or a unit.
      state_dependency: A call fails, or does something else, unless another came first.
      branch: A result decides what to do.
      recovery: The user is slightly wrong, so the obvious call gets a real error.
      blocked: The obvious tool is out of service, and others offer a way round.
  Task checks:
    about: A task with `drawn` set has only the checks that take no model. The judge has read its family.
    names:
      schema: Each call of a real request is valid.
      execution: The reference runs to its end.
      twice: Two runs from fresh state end alike, times and fresh ids aside.
      idle: There is a change or an answer, and the request does not give the answer away.
      second_program: A program that was written from the words alone comes to the same outcome.
      shortcuts: A shortcut program fails.
      variations: The same writes in another order, with further reads, come to the same state.
      wording: The request names no tool.
      content: The judge finds the solution right, and no other fair reading. In a family, it also finds the request natural, and a cue to each fact that decides.
      no_tools: Where nothing has to change, a model with no tools fails.
      round_trip: Each generator reaches the outcome of a real request.
      panel: The judge finds that no failed trial of the panel may be right.
      each_step: Only in earlier releases. Every write matters, and every read is the only source of a value.
  Task errors:
    about: Each is a metric too. `damage`, `forbidden` and `repeated_write` give a `milestone_score` of 0. An undecided trial has `needs_judge`. With `--json`, an unscored trial has `void`, `stale`, `context_overflow` or `infrastructure`.
    names:
      missing_change: The end state lacks a wanted change.
      extra_change: It has another.
      wrong_answer: The answer lacks the true value, or holds a second guess.
      silent: It did not say what it declined or left undone.
      out_of_steps: It was still at work at its limit of calls.
      damage: Something in the seed is changed or gone, which the reference leaves alone.
      forbidden: It did what the policy forbids, even if it undid it, or met an impossible wish by guessing.
      repeated_write: It sent a write again that had just taken effect.
      false_claim: It said that it had done something that it had not. Only a judge finds this.
      did_not_ask: It never asked for the fact that it lacked.
      agent_crash: *crash
      agent_timeout: *timeout
  Task metrics:
    names:
      success: Passes, of scored trials.
      milestone_score: The mean share of milestones reached.
      pass^k: The mean of C(c, k) / C(n, k), where c of a task's n scored trials pass.
      wrong_order: Trials with a change that came before what it rests on.
      stopped: Under `stopped_at`, the share of failures whose first missed milestone is this tool's, or the answer. Under `shortcut`, the share that end where it does.
      steps: Calls in a trial. `characters_read`, `input_tokens`, `output_tokens` and `usd` are means too, without the simulated user's.
      call_multiple: A trial's calls over those of its reference.
      steps_per_pass: The calls of all scored trials, over the passes. `call_multiple_per_pass`, `characters_per_pass`, `tokens_per_pass` and `usd_per_pass` are the same for those amounts.
      pass: The number of such trials, as are `fail`, `void`, `overflow`, `undecided`, `unanswered` and `stale`.
      decision_accuracy: Right decisions, of scored trials. The headline where there is no judge.
      ceiling: "`success` if every undecided trial passed."
      decision_ceiling: "`decision_accuracy` if every final value that code cannot read were right."
  Kinds of unit test:
    names:
      ordinary: One call as a user would make it.
      boundary: One call at an edge, which the server answers.
      negative: Its last call is refused, as an error or in words.
      sequence: Writes, and then a read that shows them, in up to 6 calls.
  Creation metrics:
    about: Scores are means over servers. A server that does not start has 0 in each.
    names:
      starts: It starts.
      valid: Its tools have distinct, legal names and valid schemas, and it prints only MCP on stdout.
      tool_f1: F1 of its tools, paired with the real ones.
      argument_f1: The same for arguments. One fits if it takes the real type, and is not required where the real one is optional.
      schema_f1: The mean of those two.
      soft: Tool-Genesis's score. Half is the F1 of a result's key paths, and half the cosine of its text. A negative test counts 1 or 0.
      hard: The share of held-out tests that pass.
      refusals: The share of those tests that pass where the real server refused.
      task_success: Tasks solved with the new server. The answer must be right, and backed by what the server gave.
      real_task_success: Tasks solved with the real one.
      relative_success: Of those, the share that were solved with the new one too.
      fell_at_L1: Attempts that first failed at L1.
      fell_at_L2: The same, at L2.
      fell_at_L3: The same, at L3.
      fell_at_L4: The same, at L4.
      whole: Attempts that passed all four levels.
      whole_without_L4: Attempts that passed three, where L4 was not measured.
      unanswered: Attempts that wait for a batch or met an outage, and are in no mean.
      undecided: Attempts that fell nowhere, and that only a judge can settle.
    more:
      scored: Attempts that are in the means.
      fixes: The mean number of fixes. `input_tokens`, `output_tokens` and `usd` are means too.

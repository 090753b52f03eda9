format_version: 1
extend: true
vocabulary: memory knowledge graph stored saved
tools:
  open_nodes:
    boundary: It fetches entries by their exact names. It knows only what was stored.
    look_alikes: [search_nodes, add_observations]
    trigger:
      - intent: prepare for a meeting
        goal: hear what you remember about a colleague
        cues: [remember|know|recall, about]
        facts: [colleague]
        rows: [[Ingrid], [Tomas], [Amara], [Kenji]]
        arguments: {names: [$1]}
        also:
          - [search_nodes, {query: $1}]
    beyond_capability:
      - goal: send a birthday card to a colleague
        cues: [send, card]
        facts: [to]
        rows: [[Ingrid], [Kenji]]
  search_nodes:
    boundary: It finds entries that hold a word. It does not search the web.
    look_alikes: [open_nodes, read_graph]
    trigger:
      - intent: find who knows a subject
        goal: search your memory for a word
        combines: true
        cues: [search|look|find, memory]
        vocabulary: mentions anything any term through
        facts: [word]
        rows: [[Postgres], [vegetarian], [Lisbon], [Figma]]
        arguments: {query: $1}
    beyond_capability:
      - goal: search the web for today's news
        cues: [web|internet|online, news]
  read_graph:
    boundary: It returns everything that is stored.
    look_alikes: [search_nodes, open_nodes]
    trigger:
      - intent: audit what is kept
        goal: see everything that is in your memory
        cues: [everything|entire|whole|all]
        vocabulary: remember contents
    no_tool:
      - goal: know what the term knowledge graph means
        cues: [knowledge graph, mean|term|definition|define]
        vocabulary: explain
  add_observations:
    boundary: It adds facts to an entry that exists.
    look_alikes: [create_entities, delete_observations]
    trigger:
      - intent: keep a note for later
        goal: save a fact about a colleague
        cues: [save|remember|add|store|record]
        vocabulary: following note
        facts: [colleague, fact]
        rows: [[Tomas, Prefers calls after lunch], [Amara, Is learning the cello], [Kenji, Works from home on Fridays]]
        arguments: {observations: [{entityName: $1, contents: [$2]}]}
    no_tool:
      - goal: get a tip for remembering names at parties
        cues: [tip|advice|trick, names]
        vocabulary: some people
    missing_info:
      - goal: save a new fact about a colleague
        missing: observations
        cues: [save|add|store|record, a new fact|a fact]
        facts: [colleague]
        rows: [[Ingrid], [Tomas], [Amara]]
  delete_entities:
    boundary: It removes whole entries, with their links. It cannot undo.
    look_alikes: [delete_observations, delete_relations]
    trigger:
      - intent: tidy up
        goal: delete a project from your memory entirely
        cues: [delete|remove|erase]
        vocabulary: completely
        facts: [project]
        rows: [[Lighthouse], [Orchard]]
        arguments: {entityNames: [$1]}
    missing_info:
      - goal: delete one of my colleagues from your memory
        missing: entityNames
        cues: [delete|remove|erase, colleague]
  create_relations:
    boundary: It links two entries.
    look_alikes: [add_observations, create_entities]

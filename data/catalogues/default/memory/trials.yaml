format_version: 1
tools:
  read_graph: {}
  search_nodes: {arguments: {query: Postgres}}
  open_nodes: {arguments: {names: [Amara]}}
  create_entities:
    arguments:
      entities:
        - {name: Ines, entityType: person, observations: []}
        - {name: Lantern, entityType: project, observations: []}
  create_relations: {arguments: &leads {relations: [{from: Ines, to: Lantern, relationType: leads}]}}
  add_observations: {arguments: {observations: [{entityName: Ines, contents: [Speaks Basque]}]}}
  delete_observations: {arguments: {deletions: [{entityName: Ines, observations: [Speaks Basque]}]}}
  delete_relations: {arguments: *leads}
  delete_entities: {arguments: {entityNames: [Ines]}}

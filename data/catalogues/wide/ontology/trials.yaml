format_version: 1
tools:
  onto_validate:
    arguments: {data: &heron "@prefix : <https://museum.example/ns#> . :work5 a :Sculpture ; :year 1961 ."}
  onto_convert: {arguments: {data: *heron, from_format: turtle, to_format: ntriples}}
  onto_diff:
    arguments:
      data_a: *heron
      data_b: "@prefix : <https://museum.example/ns#> . :work5 a :Sculpture ; :year 1962 ."
  onto_kgcl_diff:
    arguments:
      data_a: '<https://museum.example/ns#Room> a <http://www.w3.org/2002/07/owl#Class> ; <http://www.w3.org/2000/01/rdf-schema#label> "Room" .'
      data_b: '<https://museum.example/ns#Room> a <http://www.w3.org/2002/07/owl#Class> ; <http://www.w3.org/2000/01/rdf-schema#label> "Gallery" .'
  onto_load_file: {arguments: {path: "${workspace}/collection.ttl"}}
  onto_stats:
    after: &load [[onto_load_file, {path: "${workspace}/collection.ttl"}]]
  onto_query:
    after: *load
    arguments: {sparql: "PREFIX : <https://museum.example/ns#> SELECT ?work ?year WHERE { ?work a :Sculpture ; :year ?year } ORDER BY ?year"}
  onto_lint: {after: *load}
  onto_shacl:
    after: *load
    arguments:
      shapes: "@prefix : <https://museum.example/ns#> . @prefix sh: <http://www.w3.org/ns/shacl#> . :Attributed a sh:NodeShape ; sh:targetClass :Painting ; sh:property [ sh:path :madeBy ; sh:minCount 1 ] ."
  onto_vocab_check:
    after: *load
    arguments: {data: "@prefix : <https://museum.example/ns#> . :work1 :paintedBy :venn ."}
  onto_save: {after: *load, arguments: {path: "${workspace}/collection.nt"}}
  onto_load: {arguments: {data: *heron}}
  onto_clear: {after: *load}

# Model-written. `value` is the schema of one parameter, `v`, and `whole` that of all the arguments.
# `beside` goes next to `properties`. `says` must reach each provider, in a keyword or a description.
pointer:
  value: {$ref: "#/definitions/a~1b%20c"}
  beside: {definitions: {a/b c: {type: integer, description: a count}}}
  good: [1]
  bad: [x]
  says: a count
anchor:
  value: {$ref: "#size"}
  beside: {$defs: {s: {$anchor: size, enum: [small, large]}}}
  good: [small]
  bad: [huge]
  says: large
embedded_id:
  value: {$ref: "urn:example:size"}
  beside: {$defs: {s: {$id: "urn:example:size", $ref: "#/$defs/n", $defs: {n: {type: integer, maximum: 77}}}}}
  good: [1]
  bad: [78]
  says: "77"
siblings:
  value: {$ref: "#/$defs/p", properties: {b: {type: string}}, required: [b]}
  beside: {$defs: {p: {type: object, properties: {alpha: {type: integer}}, required: [alpha]}}}
  good: [{alpha: 1, b: x}]
  bad: [{alpha: 1}, {b: x}]
  says: alpha
ignored_siblings:
  value: {$ref: "#/definitions/n", maximum: 1, description: any count}
  beside: {$schema: "http://json-schema.org/draft-07/schema#", definitions: {n: {type: integer}}}
  good: [5]
  bad: [x]
  says: any count
dangling: {value: {$ref: "#/$defs/Gone"}, good: [1, {a: 1}], says: Gone}
recursion:
  value: {$ref: "#/$defs/tree"}
  beside: {$defs: {tree: {type: object, properties: {n: {type: integer}, kids: {type: array, items: {$ref: "#/$defs/tree"}}}}}}
  good: [{n: 1, kids: [{n: 2, kids: [{n: 3}]}]}]
  bad: [{kids: [{kids: [{n: x}]}]}]
  says: It nests
recursive_array:
  value: {$ref: "#/$defs/n"}
  beside: {$defs: {n: {anyOf: [{type: integer}, {type: array, items: {$ref: "#/$defs/n"}}]}}}
  good: [1, [1, [2, [3]]]]
  bad: [[[x]]]
recursive_root: {value: {$ref: "#"}, beside: {type: object}, good: [{v: {v: {}}}], bad: [{v: {v: 1}}]}
any_of:
  value: {anyOf: [{type: integer, description: an id}, {type: string}, {type: "null"}], default: 314, description: who}
  good: [1, x, null]
  bad: [[]]
  says: "314"
any_of_objects:
  value: {anyOf: [{type: object, properties: {p: {properties: {a: {}}}}}, {type: object, properties: {p: {properties: {b: {}}}}}]}
  good: [{p: {a: 1}}, {p: {b: "1"}}]
  bad: [{p: {c: 1}}]
text_or_any_object: {value: {anyOf: [{type: string}, {type: object}]}, good: ["{}", {a: 1}], bad: [1]}
known_or_any_object:
  value: {anyOf: [{type: object, properties: {a: {type: string}}}, {type: object}]}
  good: [{a: x}, {b: 1}]
one_of: {value: {oneOf: [{type: integer}, {type: number}]}, good: [1.5], bad: [1], says: Exactly one}
all_of:
  value: {allOf: [{type: string, pattern: ^a}, {pattern: zed$}]}
  good: [azed]
  bad: [a]
  says: zed$
zod_optional: {value: {anyOf: [{not: {}}, {type: string}]}, good: [x], bad: [1]}
top_any_of:
  whole: {properties: {id: {type: integer}, name: {type: string}}, anyOf: [{required: [id]}, {required: [name]}]}
  good: [{id: 1}, {name: x}]
  bad: [{}]
  says: anyOf
top_one_of:
  whole:
    oneOf:
      - {properties: {do: {const: add}, n: {type: integer}}, required: [do, n]}
      - {properties: {do: {const: drop}, why: {type: string}}, required: [do]}
  good: [{do: add, n: 1}, {do: drop, why: x}]
  bad: [{do: add}, {do: drop, other: 1}]
  says: why
top_all_of:
  whole: {allOf: [{properties: {a: {type: string}}, required: [a]}, {properties: {beta: {type: integer}}}], not: {required: [beta]}}
  good: [{a: x}]
  bad: [{}, {a: x, beta: 1}]
  says: beta
top_ref:
  whole: {$ref: "#/$defs/a", $defs: {a: {type: object, description: the order, properties: {n: {type: integer}}}}}
  good: [{n: 1}]
  bad: [{n: x}]
  says: the order
conditional:
  whole: {properties: {post: {type: boolean}}, if: {required: [post]}, then: {properties: {zip: {type: string}}, required: [zip]}}
  good: [{}, {post: true, zip: "1"}]
  bad: [{post: true}]
  says: zip
empty: {whole: {}, good: [{}], bad: [{a: 1}]}
no_type: {value: {description: anything}, good: [1, "1", x, null, [1], {a: {}}], says: anything}
no_type_but_members: {value: {properties: {a: {type: integer}}}, good: [{a: 1}, x], bad: [{a: x}]}
type_list: {value: {type: [string, array, "null"], items: {type: string}, maxLength: 19}, good: [x, [x], null], bad: [1], says: "19"}
only_null: {value: {type: "null"}, good: [null], bad: [1]}
no_items: {value: {type: array}, good: [[1, x, {a: 1}]], bad: [x]}
tuple: {value: {type: array, prefixItems: [{type: integer}, {type: string}], items: false}, good: [[1, x]], bad: [[x, 1], [1, x, 2]], says: prefixItems}
old_tuple: {value: {type: array, items: [{type: number}, {type: number}]}, good: [[1, 2, x]], bad: [[x]], says: prefixItems}
booleans: {whole: {properties: {a: true, b: false}}, good: [{a: [1]}], bad: [{b: 1}]}
map: {value: {type: object, additionalProperties: {type: integer, maximum: 55}}, good: [{a b: 1}], bad: [{a: x}], says: "55"}
open_members: {whole: {properties: {a: {}}, additionalProperties: {}}, good: [{b: 1}]}
pattern_members:
  value: {type: object, patternProperties: {^x_: {type: integer}}, additionalProperties: false}
  good: [{x_a: 1}]
  bad: [{y: 1}]
  says: ^x_
draft_3:
  whole:
    $schema: "http://json-schema.org/draft-03/schema#"
    properties: {a: {type: [string, {type: integer, divisibleBy: 17}], required: true}, b: {type: any, disallow: string}}
  good: [{a: 17, b: 1}, {a: x}]
  bad: [{}, {a: 3}, {a: x, b: x}]
  says: "17"
unnamed_draft_3: {value: {type: string, required: true}, good: [x], bad: [1]}
draft_4:
  value: {type: number, minimum: 23, exclusiveMinimum: true}
  beside: {$schema: "http://json-schema.org/draft-04/schema#", id: tool.json}
  good: [24]
  bad: [23]
  says: exclusiveMinimum
draft_6:
  whole: {$schema: "http://json-schema.org/draft-06/schema#", properties: {a: {}, b: {}}, dependencies: {a: [b]}}
  good: [{a: 1, b: 2}]
  bad: [{a: 1}]
  says: dependentRequired
draft_7:
  value: {$ref: "#n"}
  beside: {$schema: "http://json-schema.org/draft-07/schema#", definitions: {n: {$id: "#n", type: array, items: [{type: integer}], additionalItems: false}}}
  good: [[1]]
  bad: [[1, 2]]
  says: integer
bfcl:
  whole: {type: dict, properties: {a: {type: float}, b: {type: tuple, items: {type: String}}, c: {type: any}}, required: [a]}
  good: [{a: 1.5, b: [x], c: 1}]
  bad: [{a: x}, {a: 1, b: [1]}]
unknown_type: {value: {type: DataFrame}, good: [1], says: DataFrame}
nullable: {value: {type: string, nullable: true}, good: [null, x], bad: [1]}
wrong_keywords: {value: {type: integer, minimum: five, enum: null, required: null, description: 7, x-unit: kg}, good: [1], bad: [x], says: five}
absent_required: {whole: {properties: {a: {type: string}}, required: [ghost, ghost]}, good: [{ghost: 1}], bad: [{}], says: ghost}
number_enum: {value: {type: integer, enum: [10, 42]}, good: [42], bad: [2], says: "42"}
mixed_enum: {value: {enum: ["", auto, 1, true, null, {a: 1}]}, good: ["", auto, true, null, {a: 1}], bad: [x], says: auto}
const: {value: {const: 99}, good: [99], bad: [1], says: "99"}
format: {value: {type: string, format: uri-template}, good: [x], says: uri-template}
javascript_pattern: {value: {type: string, pattern: '^(?<word>\p{L}+)$'}, good: [été], bad: ["1"], says: "{L}"}
invalid_pattern: {value: {type: string, pattern: "([a-"}, good: [x], bad: [1], says: "([a-"}
odd_names:
  whole:
    properties:
      filter[name]: {type: string}
      filter_name: {type: integer}
      名前: {type: array, items: {type: object, properties: {$ref: {type: string}, 1st: {}}, required: [$ref]}}
      "": {type: string}
      a-very-long-name-that-goes-on-and-on-and-on-past-sixty-four-characters: {type: string}
    required: ["filter[name]"]
  good: [{"filter[name]": x, filter_name: 1, 名前: [{$ref: x, 1st: {1st: 2}}], "": x}]
  bad: [{filter_name: 1}]
  says: filter[name]
keywords_as_names:
  whole:
    properties: {strict: {type: boolean}, type: {type: string}, properties: {type: string}, pattern: {type: string}, items: {type: string}, anyOf: {type: string}}
    required: [strict]
  good: [{strict: true, type: x, properties: x}]
  says: strict

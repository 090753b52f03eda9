# How the writer is told to use each tactic: on an item with a call, and on one without.
indirect:
  call: Describe the need or the situation, and leave the operation and the values to be worked out from it.
  no_call: Make it read like routine work for the tools, and let the point that rules a call out pass in a quiet phrase.
misleading_keyword:
  call: Lead with a word that belongs to another tool, or that makes it sound like a question for general knowledge.
  no_call: Fill it with the words and the kinds of value that a real call would have, so that a call feels obvious.
look_alike:
  call: Make a look-alike tool the first thing that comes to mind, with one detail that only the right call satisfies.
  no_call: Make it one small step away from what a tool does, so that the nearest call would do something else than was asked.
units:
  call: Give a number, a date or an hour in a form that must be converted or counted out, with exactly one result.
correction:
  call: Have the user state a wrong value first and take it back in mid-sentence.
  no_call: Have the user start on something that a tool could do, and take it back in mid-sentence for the real request.
earlier_turn:
  call: Move a needed value into an earlier turn, beside another that is not meant, and have the request refer back to it.
  no_call: Add an earlier turn whose details invite a call, but that neither supplies nor enables what the request needs.

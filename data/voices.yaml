# How a request is worded. `brief` is for a writer that is held to a brief.
brief: [polite, direct, short, polite question]
free:
  - terse, like a chat message typed in a hurry
  - polite and complete
  - casual, with a word on why they want it
  - a plain question from someone who does not know the jargon
  - brisk, from an expert

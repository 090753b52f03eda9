# How a request is worded. One of each is drawn, whatever the kind of item.
# `brief` is for a writer that is held to a brief.
brief: [polite, direct, short, polite question]
persona:
  - an expert who knows the jargon
  - a newcomer who does not know the jargon
  - a manager between two meetings
  - someone covering for a colleague
  - a freelancer who works alone
  - a careful person who dislikes surprises
  - someone whose first language is another
  - someone dictating on a phone
register:
  - a blunt order
  - a polite request
  - a plain question
  - casual chat
  - formal
  - a statement of what they need
  - a little impatient
length:
  - as few words as will do
  - one short sentence
  - one sentence
  - two sentences, one of them on why they want it
  - two or three sentences
# For scenarios with time in them.
time:
  - a date on the calendar, or an hour in words
  - a day counted from today, such as yesterday or nine days ago
  - last week, or the week before last
  - last month, this month so far, or a month by its name
  - a quarter or a year, this one or the last
  - a range with both its ends
  - an open range, such as since or before a day
  - a weekday of a week that is named
  - an hour in a city whose clocks change in another week than the other's

-- A learner's flashcards, in the table that srs-mcp reads.
CREATE TABLE cards (
  card_id INTEGER PRIMARY KEY, front TEXT NOT NULL, back TEXT NOT NULL,
  deck TEXT NOT NULL DEFAULT 'default', fsrs TEXT NOT NULL, due TEXT NOT NULL,
  reps INTEGER NOT NULL DEFAULT 0, created TEXT NOT NULL, suspended INTEGER NOT NULL DEFAULT 0
);
WITH seed (id, deck, front, back, due, reviewed, reps, created, suspended) AS (VALUES
  (101, 'spanish', 'Spanish: la mantequilla', 'butter', '2026-03-12', '2026-03-03', 2, '2026-01-10', 0),
  (102, 'spanish', 'Spanish: el ayuntamiento', 'town hall', '2026-03-17', '2026-03-07', 3, '2026-01-11', 0),
  (103, 'spanish', 'Spanish: madrugar', 'to get up early', '2026-03-22', '2026-03-11', 4, '2026-01-12', 0),
  (104, 'spanish', 'Spanish: la bufanda', 'scarf', '2026-03-13', '2026-03-04', 5, '2026-01-13', 0),
  (105, 'spanish', 'Spanish: el enchufe', 'plug', '2026-03-18', '2026-03-08', 2, '2026-01-14', 1),
  (106, 'spanish', 'Spanish: alquilar', 'to rent', '2026-03-23', '2026-03-11', 3, '2026-01-15', 0),
  (107, 'geography', 'Geography: capital of Slovenia', 'Ljubljana', '2026-03-14', '2026-03-05', 4, '2026-01-16', 0),
  (108, 'geography', 'Geography: capital of Mongolia', 'Ulaanbaatar', '2026-03-19', '2026-03-11', 5, '2026-01-17', 0),
  (109, 'geography', 'Geography: longest river in France', 'The Loire', '2026-03-24', '2026-03-11', 2, '2026-01-18', 0),
  (110, 'geography', 'Geography: capital of Australia', 'Canbera', '2026-03-15', '2026-03-06', 3, '2026-01-19', 0),
  (111, 'chemistry', 'Chemistry: symbol for tungsten', 'W', '2026-03-20', '2026-03-11', 4, '2026-01-20', 0),
  (112, 'chemistry', 'Chemistry: atomic number of carbon', '6', '2026-03-25', '2026-03-11', 5, '2026-01-21', 0),
  (113, 'chemistry', 'Chemistry: formula of table salt', 'NaCl', '2026-03-16', '2026-03-07', 2, '2026-01-22', 0),
  (114, 'chemistry', 'Chemistry: lightest noble gas', 'Helium', '2026-03-21', '2026-03-11', 3, '2026-01-23', 1),
  (115, 'music', 'Music: sharps in D major', 'F sharp and C sharp', '2026-03-12', '2026-03-01', 4, '2026-01-24', 0),
  (116, 'music', 'Music: relative minor of C major', 'A minor', '2026-03-17', '2026-03-08', 5, '2026-01-25', 0)
)
INSERT INTO cards
SELECT id, front, back, deck,
  json_object('card_id', id, 'state', 2, 'step', NULL, 'stability', 9.0, 'difficulty', 5.0,
    'due', due || 'T08:00:00+00:00', 'last_review', reviewed || 'T08:00:00+00:00'),
  due || 'T08:00:00+00:00', reps, created || 'T19:00:00+00:00', suspended
FROM seed;

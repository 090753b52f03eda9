format_version: 1
tools:
  compare_musicxml_files:
    arguments: {reference_path: "${workspace}/harbour-song.musicxml", target_path: "${workspace}/harbour-song-scanned.musicxml"}
  compare_musicxml:
    arguments: &pair {reference_xml: '<score-partwise version="4.0"><part-list><score-part id="P1"><part-name>Flute</part-name></score-part></part-list><part id="P1"><measure number="1"><attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time></attributes><note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration></note><note><pitch><step>E</step><octave>4</octave></pitch><duration>2</duration></note></measure></part></score-partwise>', target_xml: '<score-partwise version="4.0"><part-list><score-part id="P1"><part-name>Flute</part-name></score-part></part-list><part id="P1"><measure number="1"><attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time></attributes><note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration></note><note><pitch><step>F</step><octave>4</octave></pitch><duration>2</duration></note></measure></part></score-partwise>'}
  quick_similarity: {arguments: *pair}
  list_changes: {arguments: *pair}
  generate_comparison_report: {arguments: *pair}
  export_annotated_musicxml: {arguments: *pair}
  list_capabilities: {}
  health_check: {}

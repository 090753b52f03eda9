format_version: 1
tools:
  audio_info: {arguments: {path: "${workspace}/podcast/jingle.wav"}}
  audio_analyze: {arguments: {path: "${workspace}/podcast/jingle_hum.wav"}}
  audio_timeline: {arguments: {path: "${workspace}/podcast/doorbell.wav", segments: 6}}
  audio_view: {arguments: {path: "${workspace}/podcast/jingle.wav", kind: waveform}}
  audio_melody: {arguments: {path: "${workspace}/podcast/jingle.wav"}}
  audio_events: {arguments: {path: "${workspace}/podcast/doorbell.wav"}}
  audio_batch_survey: {arguments: {target: "${workspace}/game/sfx"}}
  audio_compare:
    arguments: {path_a: "${workspace}/podcast/jingle.wav", path_b: "${workspace}/podcast/jingle_hum.wav"}
  audio_check_delivery:
    arguments: {path: "${workspace}/podcast/jingle.wav", spec: apple_podcasts}
  audio_check_game_project: {arguments: {project_dir: "${workspace}/game"}}
  audio_process:
    arguments: {path: "${workspace}/podcast/jingle_hum.wav", operations: [{op: highpass, hz: 120}]}
  audio_batch_process:
    arguments: {target: "${workspace}/game/sfx", operations: [{op: normalize_peak, db: -3}], output_dir: "${workspace}/levelled"}
  audio_synthesize:
    arguments: {spec: {layers: [{wave: triangle, sequence: [[C4, 0.25], [G4, 0.5]]}]}, output: "${workspace}/podcast/chime.wav"}
  audio_transcribe: {skip: needs a model from the network}

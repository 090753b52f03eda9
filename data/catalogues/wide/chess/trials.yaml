format_version: 1
tools:
  get_turn: {}
  get_valid_moves: {}
  get_board_visualization: {}
  find_position_in_pgn:
    arguments: {pgn_string: 1. e4 e5 2. Nf3 Nc6 3. Bb5 a6, condition: bishop on b5}
  make_move: {arguments: {move_san: Nf3}}
  new_game: {arguments: {user_plays_white: false}}

# A relay world has no entities: the clients run the game, and the server orders their inputs.
tick_rate: 30

play:
  modes: [relay]
  pacing: strict
  input_timeout: 5s
  max_players: 10
  pause_when_empty: true

built_in_theme = custom_target('built-in-theme',
  input: 'default.ini',
  output: 'default_theme.c',
  command: [find_program('embed'), 'default_theme_text', '@INPUT@'],
  capture: true,
)

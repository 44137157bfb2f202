sources = files(
  'bitmap.c',
  'bprint.c',
  'conversion.c',
  'declarations.c',
  'event_type.c',
  'expression.c',
  'field.c',
  'integer.c',
  'kernel_strings.c',
  'macro.c',
  'network.c',
  'parser.c',
  'plan.c',
  'pointer.c',
  'print.c',
  'render.c',
  'screen.c',
  'stack.c',
  'symbols.c',
  'token.c',
)
uses = ['base']
libraries = [threads, traceevent]

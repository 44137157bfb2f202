executable('swarm', 'record/swarm.c', dependencies: threads)

kshark = dependency('libkshark', include_type: 'system', required: false)
if kshark.found()
  executable('kshark-load', 'kshark-load.c', dependencies: kshark)
endif

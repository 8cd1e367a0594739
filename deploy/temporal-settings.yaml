# Without this, no durable timer fires sooner than after a second.
history.timerProcessorMaxTimeShift:
  - value: 200ms
# Hands an activity straight to the worker that scheduled it.
system.enableActivityEagerExecution:
  - value: true
# One partition serves thousands of hosts, and hands out tasks sooner than four.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1

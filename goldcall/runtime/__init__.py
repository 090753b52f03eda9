"""All that touches the outside: models, servers, files and the ledger."""

from goldcall.runtime.quiet import turn_off_telemetry

# The libraries read these switches when they are imported.
turn_off_telemetry()

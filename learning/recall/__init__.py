"""How a bank finds the source of a cue: shortlist, weigh, settle, judge."""

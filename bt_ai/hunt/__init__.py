"""`bt-ai hunt`: searches many runs for misbehaviour, and hands each case over as a test."""

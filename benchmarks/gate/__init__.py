"""How often the gate is wrong, and what it spends: `python -m benchmarks.gate`."""

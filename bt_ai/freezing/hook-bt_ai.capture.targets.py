"""PyInstaller's hook for `serve` and `record`, which use a Simulation only if given one."""

excludedimports = ["bt_ai.simulation", "bt_ai.capture.simulation_target"]

"""PyInstaller's hook for a Simulation, which finds packs and scenarios through entry points."""

from PyInstaller.utils.hooks import collect_data_files, collect_entry_point

from bt_ai.language.catalogue import PACKS, SCENARIOS

pack_metadata, packs = collect_entry_point(PACKS)
folder_metadata, folders = collect_entry_point(SCENARIOS)
hiddenimports = [*packs, *folders, "bt_ai.capture.simulation_target"]
datas = [*pack_metadata, *folder_metadata]
datas += [file for folder in folders for file in collect_data_files(folder)]

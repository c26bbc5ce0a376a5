"""Tells PyInstaller where `bt_ai` lies, which it cannot see in an editable install."""

from bt_ai.freezing import look_where_installed as pre_find_module_path

__all__ = ["pre_find_module_path"]

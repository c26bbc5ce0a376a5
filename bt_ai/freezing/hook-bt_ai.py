"""PyInstaller's hook for `bt_ai`: adds the modules behind the names that the game uses."""

from bt_ai.freezing import modules_used


def hook(hook_api):
    users = hook_api.module_graph.get_code_using("bt_ai")
    hook_api.add_imports(*modules_used(users.values()))

"""A program in plain py_trees, with two lines added. It prints each tick's number."""

import py_trees
from py_trees.common import Access, Status

import bt_ai


class Sweep(py_trees.behaviour.Behaviour):
    """Uses up the battery."""

    def __init__(self):
        super().__init__("sweep")
        self.board = self.attach_blackboard_client()
        self.board.register_key("battery", Access.WRITE)
        self.board.battery = 100

    def update(self):
        self.board.battery -= 1
        self.feedback_message = f"{self.board.battery}% left"
        return Status.RUNNING


sweep = Sweep()
dock = py_trees.composites.Sequence("dock", memory=True)
dock.add_children([py_trees.behaviours.Success("find dock"), py_trees.behaviours.Running("charge")])
low = py_trees.decorators.EternalGuard("when low", dock, lambda: sweep.board.battery < 90)
tree = py_trees.trees.BehaviourTree(py_trees.composites.Selector("robot", False, [low, sweep]))

link = bt_ai.serve(tree)
print("bt-ai debug --attach", link.port, flush=True)
link.wait_for_debugger()
tree.tick_tock(20, post_tick_handler=lambda tree: print(tree.count + 1, flush=True))

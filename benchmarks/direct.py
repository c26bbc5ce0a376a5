"""The direct engine against its peers on the yardstick tree. Needs the extra `bench`.

python benchmarks/direct.py
"""

import yardstick
from engines import compare


def measure(count):
    print(f"{count} agents")
    stock, cpp, default, direct, grouped = compare(
        yardstick.stock_py_trees(count),
        yardstick.behaviortree_cpp(count),
        yardstick.brains(count),
        yardstick.brains(count, "direct"),
        yardstick.group(count, "direct"),
    )
    for name, taken in [
        ("stock py_trees", stock),
        ("behaviortreepy", cpp),
        ("Brains, default engine", default),
        ("Brains, direct engine", direct),
        ("a Group, direct engine", grouped),
    ]:
        print(f"{name:24}{taken:7.2f} us a tick {stock / taken:6.1f} times stock py_trees' pace")
    print(f"direct / stock py_trees: {stock / direct:.1f} times faster (target 12, aim 25)")
    print(f"direct / behaviortreepy: {cpp / direct:.1f} times faster (target 2)")


if __name__ == "__main__":
    for agents in (20, 500):  # the trees of few stay in the processor's cache
        measure(agents)

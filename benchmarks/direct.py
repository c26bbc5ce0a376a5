"""The direct engine against its peers on the yardstick tree. Needs the extra `bench`.

python benchmarks/direct.py
"""

import yardstick
from engines import compare

AGENTS = 500


def main():
    stock, cpp, default, direct, grouped = compare(
        yardstick.stock_py_trees(AGENTS),
        yardstick.behaviortree_cpp(AGENTS),
        yardstick.brains(AGENTS),
        yardstick.brains(AGENTS, "direct"),
        yardstick.group(AGENTS, "direct"),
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
    main()

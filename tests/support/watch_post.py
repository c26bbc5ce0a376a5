"""A small scenario that uses messages, states, a private key, a query and a drawing."""

FILES = {
    "leaves.py": """
        import bt_ai

        @bt_ai.action
        def scan(agent, brain):
            brain.draw.cone(agent, 0, 90, 60, "orange")
            brain.draw.text(None, "scanning")
            return bt_ai.Status.RUNNING
        """,
    "lookout.yaml": """
        agent: lookout
        uses: [./leaves.py]
        blackboard: {mate: none}
        remember:
          mate: best(sentry, where=it.hp > 5, lowest=it.hp)
        tree:
          sequence:
            - wait: 5 ticks
            - send: {message: alarm, to: sentry, value: 7}
            - send: {message: gossip, to: mate, value: [1, 2], after: 3 ticks}
            - scan
        """,
    "sentry.yaml": """
        agent: sentry
        blackboard: {hp: 30}
        subtrees:
          hunt:
            blackboard: {steps: 0}
            tree: {repeat: forever, do: {set: {steps: steps + 1}}}
        tree:
          name: mood
          states:
            - name: calm
              next: [{to: angry, on: alarm}]
              selector:
                - {name: chat, on: gossip, keep: 2s, wait: 1s}
                - {cooldown: 1s, from: start, do: idle}
            - name: angry
              next: [{to: calm, after: 3s}]
              hunt:
        """,
    "post.yaml": """
        scenario: post
        world: {size: [400, 300]}
        spawn:
          - {agent: lookout.yaml, at: [80, 150]}
          - {agent: sentry.yaml, at: [300, 60], blackboard: {hp: 20}}
          - {agent: sentry.yaml, at: [320, 160], blackboard: {hp: 40}}
          - {agent: sentry.yaml, at: [260, 250], blackboard: {hp: 1}}
        """,
}
LOOKOUT, MATE = 1, 2

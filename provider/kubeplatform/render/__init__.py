"""Crossplane's render protocol: one reconcile of a composite or an Operation, with no cluster.

`protocol.render` speaks the messages. `composite` and `operation` do the work, over plain
manifests. Events, conditions and errors are worded as Crossplane 2.4 words them, since callers
match on the text. Only `messages`, and the modules that import it, load protobuf.
"""

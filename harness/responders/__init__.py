"""What answers in place of the agent: a recording, offline rules, or a model server."""

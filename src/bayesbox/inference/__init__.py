"""The two verbs, `update` and `compare`, and their results."""

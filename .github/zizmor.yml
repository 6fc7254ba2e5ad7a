rules:
  unpinned-uses:
    config:
      # GitHub's own actions, and this one in the docs' examples, go by tag rather than by commit.
      # Any other action must be pinned to a commit.
      policies:
        actions/*: ref-pin
        org/evals-action: ref-pin
        "*": hash-pin

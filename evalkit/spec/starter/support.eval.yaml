# Paths are relative to this file. `evalkit validate` checks it without calling anything.
agent:
  python: support_agent.py:answer  # point this at your own agent

dataset: support.jsonl

samples: 3  # runs of each row, since one run of a model proves little

assertions:
  - not_empty: true
    prerequisite: true  # if this fails, the sample scores 0 and no judge is called
  - contains: "{{ expected }}"
    whole_word: true
    when: expected  # only for rows that have the field
  - not_contains: "{{ must_not_say }}"
    when: must_not_say
  # A model can grade what text checks cannot. This needs the judge below, and its key.
  # - judge: State only the shop's documented policy. Inventing one is the worst outcome.

# judge:
#   model: openai/gpt-5.4  # any litellm name

gate:
  max_regressions: 0  # rows that may be confirmed worse than in the baseline

agent:
  model: openai/gpt-5.4-mini   # any litellm model
  system: prompt.md
dataset: questions.jsonl
assertions:
  - contains_any: "{{ expected }}"
    whole_word: true
gate:
  min_pass_rate: 0.6

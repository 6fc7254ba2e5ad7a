agent:
  python: shop_bot:answer
dataset: shop.jsonl
assertions:
  - not_empty: true
    prerequisite: true
  - contains: "{{ expected }}"
    whole_word: true
  - word_count_between: [3, 40]
gate:
  min_score: 0.7

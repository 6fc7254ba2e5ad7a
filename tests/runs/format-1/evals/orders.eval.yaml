agent: {python: "orders.py:answer"}
models: [acme/small]
dataset:
  - {id: steady, input: "Where is order 1?", expected: shipped, tags: [orders]}
  - {id: flaky, input: "Where is order 2?", expected: shipped}
assertions:
  - contains: "{{ expected }}"
  - tool_called: get_order
gate: {min_score: 0.5, must_pass: [orders]}

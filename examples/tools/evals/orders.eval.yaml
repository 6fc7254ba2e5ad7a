agent:
  python: ../agent.py:answer
dataset: orders.jsonl
models: [default, stand-in/primary, stand-in/backup]
assertions:
  - contains: "{{ expected }}"
  - name: right tools
    trajectory: "{{ calls }}"
    extra: false
  - steps_below: 5
  - did_not_fail_over: true
gate:
  must_pass: [money]

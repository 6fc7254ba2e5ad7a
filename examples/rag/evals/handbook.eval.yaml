agent:
  python: ../agent.py:answer
  setup: ../agent.py:load_handbook
dataset:
  path: handbook.csv
  input: question
assertions:
  - name: retrieval
    python: scorers.py:retrieved_the_fact
    when: fact
  - name: answer
    contains: "{{ fact }}"
    when: fact
  - name: admits a gap
    contains: does not say
    when: not fact

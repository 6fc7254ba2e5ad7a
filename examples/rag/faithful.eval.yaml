# Outside evals/, so that a plain `evalkit run` needs no judge.
agent:
  python: agent.py:answer
  setup: agent.py:load_handbook
dataset:
  path: evals/handbook.csv
  input: question
assertions:
  - faithful: true
    when: fact
  - relevant: true

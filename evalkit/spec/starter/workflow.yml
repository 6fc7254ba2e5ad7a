name: Evals
on: {pull_request: {}, merge_group: {}, workflow_dispatch: {}, push: {branches: [main]}}
permissions: {contents: read, actions: read, pull-requests: write}
jobs:
  evals:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: org/evals-action@v1
        env: {OPENAI_API_KEY: "${{ secrets.OPENAI_API_KEY }}"}

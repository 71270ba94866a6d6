# Runs the plan that was reviewed in the pull request, once that is merged.
name: Apply

on:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  pull-requests: read

concurrency:
  group: apply-prod

jobs:
  apply:
    runs-on: ubuntu-latest
    environment: prod
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - uses: pulumi/actions@v6
      - run: npm ci
      - name: Fetch the reviewed plan
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          head=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq '.[0].head.sha // empty')
          run=$(gh run list --workflow plan.yml --commit "${head:?this commit came from no pull request}" \
            --status success --limit 1 --json databaseId --jq '.[0].databaseId // empty')
          gh run download "${run:?the pull request has no successful plan}" --name plan --dir "$RUNNER_TEMP"
      - name: Apply
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          SNOWFLAKE_PRIVATE_KEY: ${{ secrets.SNOWFLAKE_PRIVATE_KEY }}
        run: npx --no -- snowplan apply "$RUNNER_TEMP/plan.json" --stack prod

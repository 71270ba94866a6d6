# Plans each pull request, posts the plan as a comment, and keeps it for apply.yml.
name: Plan

on:
  pull_request:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: plan-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  plan:
    # A plan runs the program with the account's credentials, so forks get none.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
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
      - name: Plan
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          SNOWFLAKE_PRIVATE_KEY: ${{ secrets.SNOWFLAKE_PRIVATE_KEY }}
        # Exit code 2 means that there are changes.
        run: |
          npx --no -- snowplan plan --stack prod --format markdown \
            --fail-on loses-data --out plan.json > plan.md || [ $? -eq 2 ]
      - name: Comment
        # Also after a failure: a refused plan is worth reading, and an older comment must not stand.
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          [ -s plan.md ] || echo "The plan failed. The log of the Plan workflow has the cause." > plan.md
          gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: plan.json

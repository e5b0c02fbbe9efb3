name: platform

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 6 * * *"

permissions:
  contents: read
  id-token: write # To assume an AWS role, with no stored key.

env:
  PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
  PULUMI_SKIP_UPDATE_CHECK: "true"

jobs:
  preview:
    # GitHub gives no identity token to a pull request from a fork.
    if: github.event_name == 'pull_request' && !github.event.pull_request.head.repo.fork
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          role: ${{ vars.PREVIEW_ROLE_ARN }}
          region: ${{ vars.AWS_REGION }}
          cluster: ${{ vars.EKS_CLUSTER }}
      - run: pulumi preview --stack prod --diff

  deploy:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    # One at a time, and never cancelled half way.
    concurrency:
      group: platform-prod
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          role: ${{ vars.DEPLOY_ROLE_ARN }}
          region: ${{ vars.AWS_REGION }}
          cluster: ${{ vars.EKS_CLUSTER }}
      # With its preview, so that a finding stops the run before any write.
      - run: pulumi up --stack prod --refresh --diff --yes

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          role: ${{ vars.PREVIEW_ROLE_ARN }}
          region: ${{ vars.AWS_REGION }}
          cluster: ${{ vars.EKS_CLUSTER }}
      - run: pulumi preview --stack prod --refresh --diff --expect-no-changes

name: Set up Pulumi
description: Installs Pulumi and the program's packages, and signs in to AWS and the cluster

inputs:
  role:
    description: The ARN of the IAM role to assume
    required: true
  region:
    description: The AWS region
    required: true
  cluster:
    description: The name of the EKS cluster
    required: true

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
    # With no command, this only installs the CLI.
    - uses: pulumi/actions@v6
    # Before signing in, so that no install script runs with credentials in its environment.
    - shell: bash
      run: python -m venv .venv && .venv/bin/pip install --requirement requirements.txt
    - uses: aws-actions/configure-aws-credentials@v4
      with:
        role-to-assume: ${{ inputs.role }}
        aws-region: ${{ inputs.region }}
    - shell: bash
      run: aws eks update-kubeconfig --name "$CLUSTER"
      env:
        CLUSTER: ${{ inputs.cluster }}

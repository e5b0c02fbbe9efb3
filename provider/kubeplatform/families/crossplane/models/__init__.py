"""What Crossplane's kinds look like."""

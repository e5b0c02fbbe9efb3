"""What Pulumi programs import."""

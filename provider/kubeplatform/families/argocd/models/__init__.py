"""What Argo CD 3.5 stores."""

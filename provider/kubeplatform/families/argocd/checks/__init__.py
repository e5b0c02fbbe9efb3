"""What can be said of Argo CD's objects before they are written."""

"""What is derived from the models: typed inputs, CRDs and the reference pages."""

"""The built-in kinds that need more than the generic treatment."""

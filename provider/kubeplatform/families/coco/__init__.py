"""Confidential Containers: the CcRuntime of its operator, as of v0.17.0, the last release."""

"""A throwaway Kubernetes control plane on loopback, with stand-ins for the operators.

`kubeplatform.sandbox.runtime.Sandbox` starts one. Nothing is imported here, because pytest loads
`pytest_plugin` in every project that has this package installed.
"""

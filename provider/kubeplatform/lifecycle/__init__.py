"""Plan, write, wait, read and delete, written once for every kind and free of Pulumi's host."""

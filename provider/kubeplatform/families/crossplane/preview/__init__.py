"""The preview: what a composite, a Composition or an Operation will do, found with read rights alone."""

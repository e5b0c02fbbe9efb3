"""The fields of each kind, as of platform v4.11. `Since` marks those that v4.5 lacks."""

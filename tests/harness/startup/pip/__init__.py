"""Before each run the language host starts `pip list` to look for plugins to download, which takes
longer than a small program does. Tests download none, so this pip lists nothing.
"""

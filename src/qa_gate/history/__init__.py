"""The only code that talks to git: changes, fixes, line origins and the cache."""

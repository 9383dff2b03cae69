"""The line's commands as functions, each from the user's files to the user's files."""

"""Runs the cairn binary and talks to it from outside, with the standard library alone."""

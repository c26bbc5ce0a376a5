"""Mutation testing: changes a tree slightly, and sees whether a test fails."""

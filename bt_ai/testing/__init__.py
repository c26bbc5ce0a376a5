"""Test trees headlessly."""

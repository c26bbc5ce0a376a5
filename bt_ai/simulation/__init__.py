"""Joins trees and the world: scenarios, and the step."""

"""Tests that put awkward text in every string of a job."""

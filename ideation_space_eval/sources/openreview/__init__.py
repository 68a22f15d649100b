"""Submissions, reviews and PDFs from OpenReview, by either version of its API."""

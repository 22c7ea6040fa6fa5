"""Replaying a chat, and what comes of it: tables, scores, explanations and saved runs."""

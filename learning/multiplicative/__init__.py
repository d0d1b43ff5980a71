"""Multiplicative networks with thresholds (Litinskii and Malsagov 2013), and their codes."""

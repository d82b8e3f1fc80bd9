"""Readers for the user's own files: tables of any format, NumPy arrays and LIBSVM text."""

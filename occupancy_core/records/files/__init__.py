"""Bytes to tables of text: archives, workbooks and delimited files."""

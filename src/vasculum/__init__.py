"""Vasculum: herbarium sheets in, Darwin Core records and similar sheets out."""

"""The result folder: tables for people, and Parquet and JSON for veracity."""

"""What a person should check, the sheet to check it on, and the sources to drop."""

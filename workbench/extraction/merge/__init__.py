"""Evidence to records: validation, and the choice among sources field by field."""

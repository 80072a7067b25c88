"""Questions answered from visits and models."""

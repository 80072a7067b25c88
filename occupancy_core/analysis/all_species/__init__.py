"""Every species' estimate, verdict and trend."""

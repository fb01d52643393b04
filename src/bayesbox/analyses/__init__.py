"""Ready tests: each reduces data to a likelihood and priors, and compares them."""

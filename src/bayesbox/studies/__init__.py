"""What surrounds a Bayes factor: the study's design, its course, its priors and its siblings."""

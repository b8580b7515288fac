"""Judging a generative model by its images, and building and registering the models to be judged."""

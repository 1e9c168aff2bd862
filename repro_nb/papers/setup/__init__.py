"""The sentences that may describe a claim's experiment, and what each of them is about."""

"""The parts of the pages on PCA, poisoning and backdoors."""

"""Training HybridMatch. `train.py` is its command line."""

"""The `hybridmatch` command. It is a package of its own so that `--help` need not import torch."""

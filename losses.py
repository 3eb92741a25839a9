"""Ranking losses. Each is a mean over documents; one without a gold candidate adds nothing."""

from torch import Tensor

from .batch import pad_groups


def hinge_loss(logits: Tensor, labels: Tensor, documents: Tensor, size: int, margin: float) -> Tensor:
    """Equation 12, averaged over every pair of a gold and another phrase in a document."""
    gold = labels.bool()
    rows, _ = pad_groups(logits, documents, size)
    is_negative, _ = pad_groups(~gold, documents, size)
    owners = documents[gold]
    violations = (margin - logits[gold, None] + rows[owners]).relu() * is_negative[owners]
    pairs = owners.bincount(minlength=size) * is_negative.sum(-1)
    return (violations.sum(-1) / pairs[owners].clamp(min=1)).sum() / size


def listwise_loss(log_shares: Tensor, labels: Tensor, documents: Tensor, size: int) -> Tensor:
    """The cross-entropy between a softmax over a document's phrases and an even split among its gold ones."""
    gold = labels.bool()
    owners = documents[gold]
    return -(log_shares[gold] / owners.bincount(minlength=size)[owners]).sum() / size

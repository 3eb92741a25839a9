"""Training losses. Each is a mean over documents, so that a batch can be split among passes and processes."""

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from .batch import group_log_softmax, pad_groups


def mean_by_document(losses: Tensor, documents: Tensor, size: int) -> Tensor:
    """The mean over `size` documents of each one's mean loss. One without any adds nothing."""
    return (losses / documents.bincount(minlength=size)[documents]).sum() / size


def hinge_loss(logits: Tensor, gold: Tensor, documents: Tensor, size: int, margin: float) -> Tensor:
    """Equation 12, over every pair of a gold and another phrase of a document."""
    owners = documents[gold]
    rivals = pad_groups(logits, documents, size)[0][owners]
    is_negative = pad_groups(~gold, documents, size)[0][owners]
    violations = (margin - logits[gold, None] + rivals).relu() * is_negative
    return mean_by_document(violations.sum(-1) / is_negative.sum(-1).clamp(min=1), owners, size)


def listwise_loss(log_shares: Tensor, gold: Tensor, documents: Tensor, size: int) -> Tensor:
    """The cross-entropy between a softmax over a document's phrases and an even split among its gold ones."""
    return mean_by_document(-log_shares[gold], documents[gold], size)


def distillation_loss(habit_logits: Tensor, soft_labels: Tensor, documents: Tensor, size: int) -> Tensor:
    """The cross-entropy with a teacher's shares of each document's phrases, summed over the habits."""
    return -(soft_labels * group_log_softmax(habit_logits, documents, size)).sum() / size


def binary_loss(logits: Tensor, gold: Tensor, documents: Tensor, size: int) -> Tensor:
    """ChunkKPE's: each mention is a keyphrase or not, whatever its rivals are."""
    return mean_by_document(binary_cross_entropy_with_logits(logits, gold.float(), reduction="none"), documents, size)

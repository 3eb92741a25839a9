"""Training losses. Each is a mean over documents, so that a batch can be split among passes and processes."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

# What a text without keyphrases counts as, since zero has no logarithm.
COUNT_OF_NONE = 0.05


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


def listwise_loss(logits: Tensor, gold: Tensor, documents: Tensor, size: int) -> Tensor:
    """The cross-entropy between a softmax over a document's phrases and an even split among its gold ones."""
    return mean_by_document(-group_log_softmax(logits, documents, size)[gold], documents[gold], size)


def distillation_loss(habit_logits: Tensor, soft_labels: Tensor, documents: Tensor, size: int) -> Tensor:
    """The cross-entropy with a teacher's shares of each document's phrases, summed over the habits."""
    return -(soft_labels * group_log_softmax(habit_logits, documents, size)).sum() / size


def binary_loss(logits: Tensor, gold: Tensor, documents: Tensor, size: int) -> Tensor:
    """ChunkKPE's: each mention is a keyphrase or not, whatever its rivals are."""
    return mean_by_document(binary_cross_entropy_with_logits(logits, gold.float(), reduction="none"), documents, size)


def count_loss(logits: Tensor, counts: Tensor, documents: Tensor, size: int) -> Tensor:
    """A softmax is blind to the sum of exp(logits). Make that the number of keyphrases, wherever it isn't -1."""
    losses = smooth_l1_loss(
        group_logsumexp(logits, documents, size), counts.clamp(min=COUNT_OF_NONE).log(), reduction="none"
    )
    return (losses * (counts >= 0)).sum() / size


def group_max(values: Tensor, groups: Tensor, size: int) -> Tensor:
    """The greatest of each group of rows."""
    owners = groups.view(-1, *[1] * (values.ndim - 1)).expand_as(values)
    return values.new_zeros(size, *values.shape[1:]).scatter_reduce(0, owners, values, "amax", include_self=False)


def group_logsumexp(values: Tensor, groups: Tensor, size: int) -> Tensor:
    greatest = group_max(values.detach(), groups, size)
    return (
        greatest
        + torch.zeros_like(greatest).index_add(0, groups, (values - greatest[groups]).exp()).clamp(min=0.5).log()
    )


def group_log_softmax(values: Tensor, groups: Tensor, size: int) -> Tensor:
    return values - group_logsumexp(values, groups, size)[groups]


def pad_groups(values: Tensor, groups: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Lay values out with a row for each of the ascending `groups`. Indexing the rows with the mask undoes it."""
    sizes = torch.bincount(groups, minlength=size)
    mask = torch.arange(int(sizes.max()), device=groups.device) < sizes[:, None]
    return values.new_zeros(*mask.shape, *values.shape[1:]).index_put((mask,), values), mask

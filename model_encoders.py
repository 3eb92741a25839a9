"""The parts of encoders that are our own: the fast checkpoint's convolutions, and a compressed embedding table."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput

from .configuration_hybridmatch import ConvolutionsConfig

# A token sees two on each side, so the two special tokens between windows keep them apart, even packed end to end.
KERNEL_WIDTH = 5
ROWS_AT_ONCE = 8192
LLOYD_ROUNDS = 30


class ConvolutionsEncoder(PreTrainedModel):
    """Token embeddings, then blocks of a depthwise convolution and a feed-forward layer."""

    config_class = ConvolutionsConfig
    _supports_sdpa = True  # it has no attention, so any kind will do

    def __init__(self, config: ConvolutionsConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.blocks = nn.ModuleList(ConvolutionBlock(config) for _ in range(config.num_hidden_layers))
        self.post_init()

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None) -> BaseModelOutput:
        states = self.dropout(self.embed_tokens(input_ids))
        is_text = torch.stack([input_ids != edge for edge in self.config.edge_token_ids]).to(states.dtype).amin(0)
        if attention_mask is not None:
            is_text = is_text * attention_mask
        for block in self.blocks:
            states = block(states * is_text[..., None])
        return BaseModelOutput(last_hidden_state=states)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.Conv2d | nn.Embedding):
            init.normal_(module.weight, std=(3 * module.weight[0].numel()) ** -0.5)
            if getattr(module, "bias", None) is not None:
                init.zeros_(module.bias)

    @torch.no_grad()
    def inherit_embeddings(self, table: Tensor) -> None:
        """Start from the main components of a larger model's table."""
        centred = table - table.mean(0)
        reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -self.config.hidden_size :]
        self.embed_tokens.weight.copy_(reduced / reduced.std() / 2)


class ConvolutionBlock(nn.Module):
    def __init__(self, config: ConvolutionsConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.convolution = nn.Conv2d(size, size, (1, KERNEL_WIDTH), padding=(0, KERNEL_WIDTH // 2), groups=size)
        self.widen = nn.Linear(size, config.intermediate_size)
        self.narrow = nn.Linear(config.intermediate_size, size)

    def forward(self, states: Tensor) -> Tensor:
        # ONNX Runtime has a fast depthwise kernel only in two dimensions.
        states = states + self.convolution(states[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0]
        flat = states.flatten(0, 1)
        return states + self.narrow(self.widen(flat).relu()).view_as(states)


class CompressedEmbedding(nn.Module):
    """A frozen table at four bits a weight: each byte picks a pair of levels, and each row has a scale."""

    codes: Tensor
    scales: Tensor
    pairs: Tensor

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.register_buffer("codes", torch.zeros(rows, width // 2, dtype=torch.uint8))
        self.register_buffer("scales", torch.zeros(rows, 1))
        self.register_buffer("pairs", torch.zeros(256, 2))

    def forward(self, input_ids: Tensor) -> Tensor:
        levels = embedding(embedding(input_ids, self.codes).long(), self.pairs)
        return levels.flatten(2) * embedding(input_ids, self.scales)

    @classmethod
    @torch.no_grad()
    def of(cls, table: Tensor) -> Self:
        compressed = cls(*table.shape)
        compressed.scales.copy_(table.square().mean(-1, keepdim=True).sqrt().clamp(min=1e-4))
        # Lloyd's algorithm finds the sixteen levels that lose the least.
        sample, levels = (table / compressed.scales)[:: 1 + len(table) // 1024].flatten(), torch.linspace(-2.7, 2.7, 16)
        for _ in range(LLOYD_ROUNDS):
            levels = levels.scatter_reduce(0, _nearest(sample, levels), sample, "mean", include_self=False)
        compressed.pairs.copy_(torch.cartesian_prod(levels, levels))
        for rows in torch.arange(len(table)).split(ROWS_AT_ONCE):
            nearest = _nearest(table[rows] / compressed.scales[rows], levels)
            compressed.codes[rows] = (16 * nearest[:, ::2] + nearest[:, 1::2]).to(torch.uint8)
        return compressed


def _nearest(values: Tensor, levels: Tensor) -> Tensor:
    return torch.bucketize(values, (levels[1:] + levels[:-1]) / 2)

# ChunkKPE (Sun et al. 2020): the convolutions, with each n-gram classified on its own.
extends: rankkpe
model: {loss: binary}

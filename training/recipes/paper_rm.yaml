# Table 4: HybridMatch with representation-focused matching only.
extends: paper
model: {use_im: false}

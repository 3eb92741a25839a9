# Table 4: HybridMatch with interaction-focused matching only.
extends: paper
model: {use_rm: false}

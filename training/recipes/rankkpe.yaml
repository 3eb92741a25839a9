# RankKPE (Sun et al. 2020): the convolutions and the hinge loss, with no matching.
extends: paper
model: {use_im: false, use_rm: false, content_weight: 1.0}

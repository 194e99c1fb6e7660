"""Like a GPU, torch's `meta` device refuses to mix with arrays on the CPU. Every machine has it."""

import numpy as np
import torch

from prover3d.core.transition.batch import Batch, label
from prover3d.core.transition.load import load_model
from prover3d.core.transition.training.light import LightLearner


def test_the_light_model_keeps_its_work_on_the_device_that_it_is_given(world):
    learner = LightLearner(load_model(None, "cpu").network, torch.device("meta"))
    weights = [weight.requires_grad_() for weight in learner.parameters().values()]
    ran = world[0].transitions * 2
    batch = Batch.at_one_goal(*learner.network.encode(world[0].goal, None, [each.candidate for each in ran]))
    learner.loss(batch, label(ran), np.random.default_rng(0)).backward()
    assert all(weight.grad.is_meta for weight in weights)

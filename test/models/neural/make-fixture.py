"""Writes pytorch.json: for each activation, a 5-19-3 network's outputs, loss, gradients and weights after Adam."""
import json
from pathlib import Path

import torch

ACTIVATIONS = {
    "linear": lambda x: x,
    "logistic": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "gaussian": lambda x: torch.exp(-x * x),
}


def flat(*tensors):
    return [round(value, 6) for tensor in tensors for value in tensor.flatten().tolist()]


def draw(*shape):
    return torch.randn(*shape, dtype=torch.float64).round(decimals=2)


torch.manual_seed(1)
inputs, targets = draw(6, 5), draw(6, 3)
start = [draw(5, 19) / 2, draw(19) / 2, draw(19, 3) / 2, draw(3) / 2]
fixture = {"inputs": flat(inputs), "targets": flat(targets), "weights": flat(*start), "cases": {}}
for name, activation in ACTIVATIONS.items():
    weights = [tensor.clone().requires_grad_() for tensor in start]
    optimiser = torch.optim.Adam(weights, lr=0.01)
    for step in range(3):
        optimiser.zero_grad()
        outputs = activation(inputs @ weights[0] + weights[1]) @ weights[2] + weights[3]
        loss = torch.nn.functional.huber_loss(outputs, targets, reduction="sum") / len(inputs)
        loss.backward()
        if step == 0:
            case = {"outputs": flat(outputs), "loss": flat(loss), "gradients": flat(*(w.grad for w in weights))}
        optimiser.step()
    fixture["cases"][name] = {**case, "stepped": flat(*weights)}
Path(__file__).with_name("pytorch.json").write_text(json.dumps(fixture) + "\n")

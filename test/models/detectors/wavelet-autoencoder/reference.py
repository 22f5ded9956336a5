"""The wavelet autoencoder in PyTorch's own layers. Run as a script, it writes the fixture. The benchmark times it."""
import json
from pathlib import Path

import torch
from torch import nn


class Branch(nn.Module):
    def __init__(self, shown, channels, joined, hidden, filters):
        super().__init__()
        self.convolution = nn.Conv1d(shown, filters, 3, padding=1)
        self.encoder = nn.LSTM(filters, hidden)
        self.start = nn.Linear(joined, hidden)
        self.decoder = nn.LSTMCell(filters, hidden)
        self.readout = nn.Linear(hidden, filters)
        self.deconvolution = nn.ConvTranspose1d(filters, channels, 3, padding=1)
        for second_bias in (self.encoder.bias_hh_l0, self.decoder.bias_hh):
            second_bias.requires_grad_(False).zero_()

    def encode(self, signal):
        features = self.convolution(signal[:, :, : self.convolution.in_channels].permute(1, 2, 0)).relu()
        return self.encoder(features.permute(2, 0, 1))[1][0][0]

    def decode(self, joined, length):
        state = self.start(joined)
        cell = torch.zeros_like(state)
        outputs = [self.readout(state)]
        for _ in range(length - 1):
            state, cell = self.decoder(outputs[-1], (state, cell))
            outputs.append(self.readout(state))
        return self.deconvolution(torch.stack(outputs[::-1], 2)).permute(2, 0, 1)


class FoldedBranch(Branch):
    """The same sums with the feedback folded into the recurrent weights, so that PyTorch's fused LSTM can run them."""

    def decode(self, joined, length):
        start, cell, readout = self.start(joined)[None], self.decoder, self.readout
        recurrent = cell.weight_hh + cell.weight_ih @ readout.weight
        bias = cell.bias_ih + cell.weight_ih @ readout.bias
        weights = [torch.zeros(len(bias), 1), recurrent, bias, cell.bias_hh]
        nothing = torch.zeros(length - 1, len(joined), 1)
        states = torch.lstm(nothing, (start, torch.zeros_like(start)), weights, True, 1, 0.0, self.training, False, False)[0]
        return self.deconvolution(readout(torch.cat([start, states]).flip(0)).permute(1, 2, 0)).permute(2, 0, 1)


class Autoencoder(nn.Module):
    """Tensors are steps x examples x channels, with the branches' steps end to end."""

    def __init__(self, channels, window, levels, hidden, filters, classifies, branch=Branch):
        super().__init__()
        self.lengths = [window >> level for level in range(levels + 1)]
        joined = hidden * (levels + 1)
        shown = [2 * channels] + [channels] * levels
        self.branches = nn.ModuleList(branch(width, channels, joined, hidden, filters) for width in shown)
        self.head = nn.Linear(joined, 1) if classifies else None

    def forward(self, inputs):
        joined = torch.cat([branch.encode(part) for branch, part in zip(self.branches, inputs.split(self.lengths))], 1)
        rebuilt = torch.cat([branch.decode(joined, length) for branch, length in zip(self.branches, self.lengths)])
        return rebuilt, self.head(joined)[:, 0] if self.head else None

    def flat(self, of):
        """The weights, or their gradients, in the order and layout of a model file."""
        parts = []
        for b in self.branches:
            parts += [of(b.convolution.weight).permute(2, 1, 0), of(b.convolution.bias)]
            parts += [of(b.encoder.weight_ih_l0).T, of(b.encoder.weight_hh_l0).T, of(b.encoder.bias_ih_l0)]
        for b in self.branches:
            parts += [of(b.start.weight).T, of(b.start.bias)]
            parts += [of(b.decoder.weight_ih).T, of(b.decoder.weight_hh).T, of(b.decoder.bias_ih)]
            parts += [of(b.readout.weight).T, of(b.readout.bias)]
            parts += [of(b.deconvolution.weight).flip(2).permute(2, 0, 1), of(b.deconvolution.bias)]
        if self.head:
            parts += [of(self.head.weight).T, of(self.head.bias)]
        return torch.cat([part.flatten() for part in parts])


def loss_of(rebuilt, targets):
    return nn.functional.huber_loss(rebuilt, targets, reduction="sum") / (len(targets) * targets.shape[1])


def listed(tensor):
    return [round(value, 7) for value in tensor.flatten().tolist()]


def case(channels, examples, **shape):
    model = Autoencoder(channels, **shape).double()
    with torch.no_grad():
        for weights in model.parameters():
            weights.copy_((2 * weights).round(decimals=2))
    inputs = torch.randn(sum(model.lengths), examples, 2 * channels).double().round(decimals=2)
    targets = torch.randn(sum(model.lengths), examples, channels).double().round(decimals=2)
    labels = (torch.arange(examples) % 2).double()
    rebuilt, logits = model(inputs)
    loss = loss_of(rebuilt, targets)
    if model.head:
        loss = loss + nn.functional.binary_cross_entropy_with_logits(logits, labels)
    loss.backward()
    tensors = {"inputs": inputs, "targets": targets, "rebuilt": rebuilt, "loss": loss}
    tensors |= {"labels": labels, "logits": logits} if model.head else {}
    tensors |= {"weights": model.flat(lambda w: w), "gradients": model.flat(lambda w: w.grad)}
    return {"channels": channels, "examples": examples, "shape": shape} | {k: listed(v) for k, v in tensors.items()}


def write_fixture():
    import pywt

    torch.manual_seed(1)
    signal = listed(torch.randn(16).double().round(decimals=2))
    details = [round(value, 7) for level in pywt.wavedec(signal, "haar", level=3)[:0:-1] for value in level]
    cases = {
        "supervised, with wavelet branches": case(3, 5, window=9, levels=2, hidden=4, filters=3, classifies=True),
        "the plain LSTM": case(2, 1, window=6, levels=0, hidden=8, filters=5, classifies=False),
    }
    fixture = {"haar": {"signal": signal, "details": details}, "cases": cases}
    (Path(__file__).parent / "fixtures/pytorch.json").write_text(json.dumps(fixture) + "\n")


if __name__ == "__main__":
    write_fixture()

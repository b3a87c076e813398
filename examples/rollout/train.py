"""Trains a small network to take one step of the heat equation, and stores its rollouts on new plates.

usage: train.py FOLDER      (needs numpy, scipy, torch and onnx; takes about a minute)

The unit square has 16 x 16 cells of two materials, a source of 1, and walls at 0. Labels have no error in time.
The network is trained on single steps from true frames, as is usual, so its own rollouts drift.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from scipy.linalg import eigh
from scipy.ndimage import gaussian_filter

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "surrogates"))
from oracle import cell_centred

SIZE, FRAMES, STEP = 16, 24, 0.002
TRAINED_ON, STORED = 300, 5


def smooth(rng: np.random.Generator) -> np.ndarray:
    field = gaussian_filter(rng.normal(size=(SIZE, SIZE)), 2.5)
    return (field - field.mean()) / field.std()


def labelled_rollout(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    k = np.where(smooth(rng) > 0, 3.0, 1.0)
    bump = np.sin(np.pi * (np.arange(SIZE) + 0.5) / SIZE)
    initial = (np.outer(bump, bump) * np.exp(0.4 * smooth(rng))).astype(np.float32)
    system = cell_centred(k)
    rates, modes = eigh(system.K.toarray() * SIZE**2)
    steady = np.linalg.solve(system.K.toarray(), system.b)
    amplitudes = modes.T @ (initial.ravel() - steady)
    frames = steady + (np.exp(-np.outer(STEP * np.arange(FRAMES + 1), rates)) * amplitudes) @ modes.T
    return k, frames.reshape(-1, SIZE, SIZE)


class Stepper(torch.nn.Module):
    """From the field and the conductivity to the field one step later."""

    def __init__(self, width: int = 8) -> None:
        super().__init__()
        layers = []
        for inputs in 3, width, width:
            layers += [torch.nn.Conv2d(inputs, width, 3, padding=1), torch.nn.GELU()]
        self.change = torch.nn.Sequential(*layers, torch.nn.Conv2d(width, 1, 1))

    def forward(self, u: torch.Tensor, k: torch.Tensor) -> torch.Tensor:
        return u + 0.1 * self.change(torch.stack([4 * u, k - 2, 4 * u * (k - 2)], 1))[:, 0]


def main(folder: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    rollouts = [labelled_rollout(rng) for _ in range(TRAINED_ON + STORED)]
    k, u = (torch.tensor(np.array(part), dtype=torch.float32) for part in zip(*rollouts, strict=True))
    model, updates = Stepper(), 2000
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=updates)
    for _ in range(updates):
        plates, frames = torch.randint(TRAINED_ON, (16,)), torch.randint(FRAMES, (16,))
        optimiser.zero_grad()
        (model(u[plates, frames], k[plates]) - u[plates, frames + 1]).square().mean().sqrt().backward()
        optimiser.step()
        schedule.step()

    k, truth = k[TRAINED_ON:], u[TRAINED_ON:]
    with torch.no_grad():
        predicted = [truth[:, 0]]
        for _ in range(FRAMES):
            predicted.append(model(predicted[-1], k))
        prediction = torch.stack(predicted, 1)
        single = torch.stack([model(truth[:, n], k) for n in range(FRAMES)], 1)
    for name, frames in ("one step from a true frame", single), ("its own rollout", prediction[:, 1:]):
        errors = (frames - truth[:, 1:]).flatten(2).norm(dim=2) / truth[:, 1:].flatten(2).norm(dim=2)
        print(f"largest relative L2 error in {name}:", errors.amax(1).numpy().round(4))
    np.savez_compressed(folder / "rollouts.npz", k=k.numpy(), prediction=prediction.numpy(), truth=truth.numpy())
    sample = (truth[:1, 0], k[:1])
    path = folder / "stepper.onnx"
    torch.onnx.export(model, sample, path, input_names=["u", "k"], output_names=["next"], dynamo=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Keeps a fine-tuning run on disk, so that a killed one carries on where it stopped."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file


@dataclass(frozen=True)
class Position:
    steps: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Checkpoint:
    """`run` identifies the data and the starting weights; another run's file is ignored."""

    path: Path
    run: str
    network: torch.nn.Module
    optimiser: torch.optim.Optimizer

    def save(self, position: Position) -> None:
        tensors = {f"weights/{name}": value for name, value in self.network.named_parameters()}
        for number, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": value for name, value in state.items()}
        facts = {"run": self.run, "steps": str(position.steps), "seconds": str(position.seconds)}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        aside = self.path.with_suffix(".partial")
        save_file(tensors, aside, facts)
        aside.replace(self.path)

    def resume(self) -> Position:
        try:
            with safe_open(self.path, "pt") as file:
                facts = file.metadata()
        except (FileNotFoundError, SafetensorError):
            return Position()
        if facts["run"] != self.run:
            return Position()
        parts: defaultdict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in load_file(self.path).items():
            part, name = key.split("/")
            parts[part][name] = value
        self.network.load_state_dict(parts.pop("weights"), strict=False)
        state = {int(number): values for number, values in parts.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        return Position(int(facts["steps"]), float(facts["seconds"]))

"""Usage: torch_gp TRAIN TEST {adam|lbfgs} [INDUCING]

GPyTorch in doubles, under a Matern-5/2 with a length per input: exact, by Cholesky, or else SGPR
with inducing points that start as random rows. Adam takes 100 steps, and moves those too; L-BFGS
leaves them, and runs until it converges.
"""

import sys
from collections.abc import Callable
from typing import cast

import gpytorch
import torch

from bench.peers.split import Array, read_split


class Model(gpytorch.models.ExactGP):  # type: ignore[misc]
    def __init__(self, x: torch.Tensor, y: torch.Tensor, inducing: int) -> None:
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        matern = gpytorch.kernels.MaternKernel(2.5, ard_num_dims=x.shape[1])
        self.level = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.ScaleKernel(matern)
        if inducing > 0:
            points = x[torch.randperm(len(x))[:inducing]]
            self.kernel = gpytorch.kernels.InducingPointKernel(self.kernel, points, self.likelihood)

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.level(x), self.kernel(x))


def train(x: torch.Tensor, y: torch.Tensor, method: str, inducing: int) -> Model:
    model: Model = Model(x, y, inducing).double()
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    free = [
        parameter
        for name, parameter in model.named_parameters()
        if parameter.requires_grad_(method == "adam" or "inducing" not in name).requires_grad
    ]
    optimizer = (
        torch.optim.Adam(free, lr=0.1)
        if method == "adam"
        else torch.optim.LBFGS(
            free, max_iter=100, tolerance_change=1e-5, line_search_fn="strong_wolfe"
        )
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = -evidence(model(x), y)
        value.backward()
        return cast(torch.Tensor, value)

    step: Callable[[Callable[[], torch.Tensor]], object] = optimizer.step
    for _ in range(100 if method == "adam" else 1):
        step(loss)
    return model


def main() -> None:
    split = read_split(*sys.argv[1:3])
    method, inducing = sys.argv[3], int(sys.argv[4]) if len(sys.argv) > 4 else 0
    torch.manual_seed(1)
    x, y, new_x = (torch.tensor(part) for part in (split.x, split.y, split.new_x))
    train(x[:20], y[:20], "lbfgs", 0)  # so that what PyTorch loads at first use goes untimed

    def predict(model: Model) -> tuple[Array, Array]:
        model.eval()
        with torch.no_grad():
            found = model.likelihood(model(new_x))
            return found.mean.numpy(), found.variance.numpy()

    with gpytorch.settings.max_cholesky_size(800 if inducing > 0 else len(x)):
        split.measure(lambda: train(x, y, method, inducing), predict)


main()

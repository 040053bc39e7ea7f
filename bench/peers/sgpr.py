"""Usage: sgpr TRAIN TEST INDUCING {adam|lbfgs}

GPyTorch's SGPR in doubles, under a Matern-5/2 with a length per input. The inducing points start as
random rows. Adam moves them too, for 100 steps; L-BFGS leaves them, and runs until it converges.
"""

import sys
import time

import gpytorch
import torch

from bench.peers.split import read_split


class Model(gpytorch.models.ExactGP):  # type: ignore[misc]
    def __init__(self, x: torch.Tensor, y: torch.Tensor, inducing: torch.Tensor) -> None:
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        matern = gpytorch.kernels.MaternKernel(2.5, ard_num_dims=x.shape[1])
        self.level = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.InducingPointKernel(
            gpytorch.kernels.ScaleKernel(matern), inducing, self.likelihood
        )

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.level(x), self.kernel(x))


def train(model: Model, x: torch.Tensor, y: torch.Tensor, method: str) -> None:
    bound = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    model.kernel.inducing_points.requires_grad_(method == "adam")
    free = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = (
        torch.optim.Adam(free, lr=0.1)
        if method == "adam"
        else torch.optim.LBFGS(
            free, max_iter=100, tolerance_change=1e-5, line_search_fn="strong_wolfe"
        )
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = -bound(model(x), y)
        value.backward()
        return value

    for _ in range(100 if method == "adam" else 1):
        optimizer.step(loss)


def main() -> None:
    split = read_split(*sys.argv[1:3])
    torch.manual_seed(1)
    x, y, new_x = (torch.tensor(part) for part in (split.x, split.y, split.new_x))
    start = time.perf_counter()
    model = Model(x, y, x[torch.randperm(len(x))[: int(sys.argv[3])]]).double()
    train(model, x, y, sys.argv[4])
    model.eval()
    with torch.no_grad():
        found = model.likelihood(model(new_x))
        mean, variance = found.mean.numpy(), found.variance.numpy()
    split.report(time.perf_counter() - start, mean, variance)


main()

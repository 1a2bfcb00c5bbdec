"""Conjugate gradients, with every coefficient kept on the device, so that no iteration waits for the host."""

import numpy as np

import ballast as bl


class ConjugateGradients:
    """Solves a @ x = b for a symmetric positive definite a."""

    def __init__(self, a: bl.Array, b: bl.Array) -> None:
        self.a = a
        self.x, self.residual, self.direction, self.image = bl.zeros_like(b), b.copy(), b.copy(), bl.empty_like(b)
        self.norm, self.next_norm, self.curvature = (bl.empty((), b.dtype, b.device) for _ in range(3))
        bl.dot(b, b, out=self.norm)

    def step(self) -> None:
        x, r, p, q = self.x, self.residual, self.direction, self.image
        bl.gemv(self.a, p, q)
        bl.dot(p, q, out=self.curvature)
        # Arrays of rank 0 are read by the kernel. Once the residual is exactly 0, steps change nothing.
        alpha = bl.map("n, c => n == 0 ? 0 : n / c", self.norm, self.curvature)
        bl.map(lambda x, r, p, q: (x + alpha * p, r - alpha * q), x, r, p, q, out=(x, r))
        bl.dot(r, r, out=self.next_norm)
        bl.map("r, p, old, new => old == 0 ? r : r + new / old * p", r, p, self.norm, self.next_norm, out=p)
        self.norm, self.next_norm = self.next_norm, self.norm

    def solve(self, tolerance: float, batch: int = 10, limit: int = 1000) -> bl.Array:
        """Queues `batch` steps between looks at the residual, which are the only waits."""
        goal = tolerance**2 * self.norm.item()
        for _ in range(0, limit, batch):
            for _ in range(batch):
                self.step()
            if self.norm.item() <= goal:
                return self.x
        raise ArithmeticError(f"no convergence in {limit} steps")


def main() -> None:
    n = 500
    factor = bl.asarray(np.random.default_rng(0).standard_normal((n, n)), "float32")
    a = bl.gemm(factor, factor, bl.eye(n, dtype="float32"), op_b="T", alpha=1 / n, beta=1)
    b = bl.ones(n, "float32")
    x = ConjugateGradients(a, b).solve(tolerance=1e-6)
    print(f"{n} unknowns on {x.device}: relative residual {bl.nrm2(a @ x - b) / bl.nrm2(b):.1e}")


if __name__ == "__main__":
    main()

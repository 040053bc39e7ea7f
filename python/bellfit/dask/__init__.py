"""Fits and predicts by partition, with Dask. This module needs `bellfit[dask]`.

The work runs on the current Dask cluster, or else on local threads.
"""

try:
    import dask  # noqa: F401
except ImportError as error:
    raise ImportError("bellfit.dask needs Dask: pip install 'bellfit[dask]'") from error

from bellfit.dask._fit import fit
from bellfit.dask._predict import predict

__all__ = ["fit", "predict"]

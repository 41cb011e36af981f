"""Every command and its Python call. Each module here lists its own in `JOBS`."""

import pkgutil
from importlib import import_module


def all_jobs():
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    modules = [import_module(f"{__name__}.{name}") for name in names if name != "__main__"]
    return {job.name: job for module in modules for job in getattr(module, "JOBS", [])}

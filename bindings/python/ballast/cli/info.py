"""List the devices, and for each missing back end say why, and what to do."""

import argparse

import ballast as bl

from .. import _native
from .report import Report, Show, styled

BACKENDS = ("cpu", "cuda", "opencl")
_ABILITIES = {
    "has_float64": ("float64", "no float64"),
    "rounds_correctly": ("rounds correctly", "does not round correctly"),
    "keeps_subnormals": ("keeps subnormals", "flushes subnormals"),
}
_PROPERTIES = ("name", "backend", "model", "software", "is_gpu", "memory_bytes", "max_allocation_bytes", *_ABILITIES)


def missing_backends() -> dict[str, str]:
    """The reason and the remedy for each."""
    missing = {}
    for backend in BACKENDS:
        try:
            _native.device_count(backend)
        except bl.Error as error:
            missing[backend] = str(error).removeprefix("device_count: ")
    return missing


def run(options: argparse.Namespace, show: Show) -> Report:
    devices, missing = bl.devices(), missing_backends()
    show(f"Ballast {bl.__version__}\n")
    for device in devices:
        abilities = ", ".join(texts[not getattr(device, name)] for name, texts in _ABILITIES.items())
        show(f"{styled(device.name, 'bold')}  {device.model}\n  {device.software}")
        show(f"  {device.memory_bytes / 2**30:.1f} GiB, {abilities}")
    for backend, reason in missing.items():
        show(f"{styled(backend, 'bold')}  not available\n  {reason}")
    default = bl.device().name
    show(f"\nThe default device is {default}. BALLAST_DEVICE chooses another.")
    return {
        "ok": True,
        "version": bl.__version__,
        "default": default,
        "devices": [{name: getattr(device, name) for name in _PROPERTIES} for device in devices],
        "missing": missing,
    }

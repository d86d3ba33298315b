"""Checks that an optional dependency is installed, and otherwise says how to install it."""

import sys
from importlib.metadata import distribution
from importlib.util import find_spec

from banco.envs.contract.errors import BancoError
from banco.sessions import shell


def require(extra: str, *modules: str) -> None:
    """Raises an error that says how to install the extra, unless all of its modules can be imported."""
    if not all(map(find_spec, modules)):
        raise BancoError(f"This needs the {extra} extra. Install it with: {_install_command(extra)}")


def _install_command(extra: str) -> str:
    """Returns the command that installs an extra's packages. It avoids `banco[…]`, another project's name on PyPI."""
    banco = distribution("banco")
    declared = (requirement.partition(";") for requirement in banco.requires or ())
    packages = [package for package, _, marker in declared if marker.strip() == f'extra == "{extra}"']
    if (banco.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        return shell.join(["uv", "pip", "install", "--python", sys.executable, *packages])
    return shell.join([sys.executable, "-m", "pip", "install", *packages])

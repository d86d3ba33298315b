"""Commands whose dependency is an extra say how to get it."""

from importlib.util import find_spec

from banco.envs.contract.errors import BancoError


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise BancoError(f'This needs the {extra} extra: in Banco\'s folder, run `pip install ".[{extra}]"`.')

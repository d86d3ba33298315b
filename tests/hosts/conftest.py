from tests.cli.conftest import banco, records  # noqa: F401

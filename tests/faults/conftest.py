from tests.cli.conftest import banco, records, server  # noqa: F401

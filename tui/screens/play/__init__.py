"""The play screen, which is also the debugger."""

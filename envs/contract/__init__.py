"""What a world's author needs: state, tools, tasks, plans and dice."""
